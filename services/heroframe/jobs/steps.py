"""How a job's record changes. These functions touch nothing but the record."""

from dataclasses import dataclass

from heroframe.errors import HeroframeError, Reason
from heroframe.progress import STAGES, share_done
from heroframe.results import has_ended
from heroframe.v1.records_pb2 import JobRecord, Pins, Step
from heroframe.v1.result_pb2 import Result
from heroframe.v1.thumbnail_service_pb2 import Job, JobError

FORMAT_VERSION = 3
NOTIFY = "notify"
ROLE_STAGES = {
    "extractor": ("plan", "survey", "extract", "render"),
    "scorer": ("score",),
    "fuser": ("shortlist", "fuse"),
    "gateway": (NOTIFY,),
}
BULK_PRIORITY = 1e10
# A job that loses one step twice goes behind those submitted this soon after it, so that it fails alone.
_CRASH_DELAY_SECONDS = 600
# About a day of them.
_WEBHOOK_TRIES = 32
_OUTAGES = (Reason.STORE_UNAVAILABLE, Reason.SERVICE_UNAVAILABLE)


@dataclass(frozen=True)
class Rules:
    lease_seconds: float
    result_seconds: float
    outage_seconds: float
    max_attempts: int


@dataclass(frozen=True)
class Outcome:
    """What a finished step adds to the record. Its bulk is in the store."""

    # How many steps the next stage has.
    width: int = 1
    pins: Pins | None = None
    movie_seconds: float = 0
    result: Result | None = None
    result_url: str = ""


def stage_of(name: str) -> str:
    return name.partition(":")[0]


def begin(record: JobRecord, now: float) -> None:
    """Queue a new job, or an ended one again."""
    job = record.job
    for field in ("start_time", "end_time", "expire_time", "error", "webhook_state", "progress"):
        job.ClearField(field)
    job.state = Job.STATE_QUEUED
    record.priority = now + (BULK_PRIORITY if job.bulk else 0)
    record.steps.clear()
    _open_stage(record, STAGES[-1 if job.origin_id else 0], 1, now)


def take_url(record: JobRecord, url: str, shown: str) -> None:
    """Read the movie from a fresh URL from now on."""
    record.request.url, record.job.source = url, shown
    record.pins.size_bytes, record.pins.source_version, record.pins.copy_key = 0, "", ""


def claim(record: JobRecord, name: str, token: str, now: float, rules: Rules) -> bool:
    if record.format_version < FORMAT_VERSION and not has_ended(record.job):
        # What an earlier release's steps stored lacks what ours need, so the job starts over, in its old place.
        record.format_version = FORMAT_VERSION
        begin(record, record.job.create_time.ToMicroseconds() / 1e6)
    if name not in record.steps or record.steps[name].state != Step.STATE_READY:
        return holds(record, name, token)
    step = record.steps[name]
    step.state, step.token, step.since, step.deadline = Step.STATE_RUNNING, token, now, now + rules.lease_seconds
    if record.job.state == Job.STATE_QUEUED:
        record.job.state = Job.STATE_RUNNING
        record.job.start_time.FromMicroseconds(round(now * 1e6))
    return True


def holds(record: JobRecord, name: str, token: str) -> bool:
    return name in record.steps and (record.steps[name].state, record.steps[name].token) == (Step.STATE_RUNNING, token)


def renew(record: JobRecord, name: str, token: str, now: float, rules: Rules) -> bool:
    if held := holds(record, name, token):
        record.steps[name].deadline = now + rules.lease_seconds
    return held


def finish(record: JobRecord, name: str, token: str, outcome: Outcome, now: float, rules: Rules) -> bool:
    """Whether this attempt's output is the step's. Saying it twice does no harm."""
    if not holds(record, name, token):
        return name in record.steps and (record.steps[name].state, record.steps[name].token) == (Step.STATE_DONE, token)
    record.steps[name].state = Step.STATE_DONE
    job, stage = record.job, stage_of(name)
    if stage == NOTIFY:
        job.webhook_state = Job.WEBHOOK_STATE_DELIVERED
        return True
    if outcome.pins:
        record.pins.CopyFrom(outcome.pins)
    # A short movie overtakes a long one that came less than its length earlier. Bulk jobs just queue.
    record.priority += 0 if job.bulk else outcome.movie_seconds
    done = [step.state == Step.STATE_DONE for other, step in record.steps.items() if stage_of(other) == stage]
    job.progress = share_done(stage, sum(done), len(done))
    if outcome.result:
        job.result.CopyFrom(outcome.result)
        job.result_url, job.stage = outcome.result_url, ""
        _end(record, Job.STATE_SUCCEEDED, now, rules)
    elif all(done):
        _open_stage(record, STAGES[STAGES.index(stage) + 1], outcome.width, now)
    return True


def fail(record: JobRecord, name: str, token: str, error: HeroframeError, now: float, rules: Rules) -> None:
    """Try again later where that can help; otherwise end the job with the error."""
    if not holds(record, name, token):
        return
    step = record.steps[name]
    # A caller's own URL is given up on soon, so that they hear of it; nobody waits on a back-fill.
    patient_source = record.job.bulk or not record.request.url.startswith("http")
    if error.reason in _OUTAGES or (error.reason is Reason.SOURCE_UNAVAILABLE and patient_source):
        again, pause = step.outage_seconds < rules.outage_seconds, min(0.5 + step.outage_seconds / 4, 5)
        step.outage_seconds += now - step.since + pause
    elif error.reason is Reason.WEBHOOK_FAILED:
        step.failures += 1
        again, pause = step.failures < _WEBHOOK_TRIES, min(3.0 ** (step.failures - 1), 3600)
    else:
        step.failures += 1
        again = error.reason in (Reason.SOURCE_UNAVAILABLE, Reason.INTERNAL) and step.failures < rules.max_attempts
        pause = min(2.0 ** (step.failures - 1), 60)
    if again:
        step.state, step.since, step.deadline = Step.STATE_WAITING, now, now + pause
    else:
        _give_up(record, name, error, now, rules)


def cancel(record: JobRecord, now: float, rules: Rules) -> None:
    if not has_ended(record.job):
        record.job.error.CopyFrom(JobError(reason=Reason.CANCELLED, message="the job was cancelled"))
        _end(record, Job.STATE_CANCELLED, now, rules)


def pass_time(record: JobRecord, now: float, rules: Rules) -> None:
    """Take back leases that have run out, and end waits that are over."""
    for name, step in sorted(record.steps.items()):
        if step.state not in (Step.STATE_RUNNING, Step.STATE_WAITING) or step.deadline > now:
            continue
        if step.state == Step.STATE_RUNNING:
            step.losses += 1
            record.priority += _CRASH_DELAY_SECONDS * (step.losses > 1)
        if step.losses >= rules.max_attempts:
            message = f"the {stage_of(name)} stage crashed or hung its worker {step.losses} times on this movie"
            _give_up(record, name, HeroframeError(Reason.WORKER_CRASHED, message), now, rules)
            return
        step.state, step.since, step.token = Step.STATE_READY, now, ""


def next_deadline(record: JobRecord) -> float | None:
    times = [step.deadline for step in record.steps.values() if step.state in (Step.STATE_RUNNING, Step.STATE_WAITING)]
    return min([*times, expiry(record)] if has_ended(record.job) else times, default=None)


def keep(record: JobRecord, now: float, rules: Rules) -> None:
    """Start an ended job's time afresh."""
    record.job.expire_time.FromMicroseconds(round((now + rules.result_seconds) * 1e6))


def expiry(record: JobRecord) -> float:
    return record.job.expire_time.ToMicroseconds() / 1e6


def _open_stage(record: JobRecord, stage: str, width: int, now: float) -> None:
    if stage != NOTIFY:
        record.job.stage = stage
    for index in range(width):
        record.steps[f"{stage}:{index}"].CopyFrom(Step(state=Step.STATE_READY, since=now))


def _give_up(record: JobRecord, name: str, error: HeroframeError, now: float, rules: Rules) -> None:
    if stage_of(name) == NOTIFY:
        del record.steps[name]
        record.job.webhook_state = Job.WEBHOOK_STATE_FAILED
    else:
        record.job.error.CopyFrom(JobError(reason=error.reason, message=error.message))
        _end(record, Job.STATE_FAILED, now, rules)


def _end(record: JobRecord, state: "Job.State.ValueType", now: float, rules: Rules) -> None:
    job = record.job
    job.state = state
    job.end_time.FromMicroseconds(round(now * 1e6))
    keep(record, now, rules)
    for name in [name for name, step in record.steps.items() if step.state != Step.STATE_DONE]:
        del record.steps[name]
    if record.request.webhook.url:
        job.webhook_state = Job.WEBHOOK_STATE_PENDING
        _open_stage(record, NOTIFY, 1, now)
