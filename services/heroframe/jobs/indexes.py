"""The keys in Redis. All but a job's own are derived from its record, and change in the same transaction."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence

from heroframe.jobs import steps
from heroframe.results import has_ended, state_name
from heroframe.v1.records_pb2 import JobRecord, Step

# Job ids, by when each next needs the reconciler.
TIMERS = "heroframe:timers"
# Folders in the store that belong to no job, by when they may be removed.
LITTER = "heroframe:litter"
SEQUENCE = "heroframe:sequence"
COUNTERS = "heroframe:counters"
URL_KEY = "heroframe:url-key"
SECONDS_BUCKETS = (0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 300, 1800, float("inf"))


def job_key(job_id: str) -> str:
    return f"heroframe:job:{job_id}"


def ready_key(stage: str) -> str:
    """Holds "job/step", by priority."""
    return f"heroframe:ready:{stage}"


def tenant_ready_key(stage: str, tenant: str) -> str:
    """The part of `ready_key` that is one tenant's."""
    return f"{ready_key(stage)}:{tenant}"


def turns_key(stages: Sequence[str]) -> str:
    """Holds the tenants, by when each last got one of these stages' steps."""
    return f"heroframe:turns:{stages[0]}"


def backlog_key(tenant: str, bulk: bool) -> str:
    return f"heroframe:backlog:{tenant}:{'bulk' if bulk else 'normal'}"


def list_keys(tenant: str, state: int, external_id: str, labels: Mapping[str, str]) -> set[str]:
    """The lists that hold a job with these traits. A job matches a filter if it is in all the filter's lists."""
    traits: list[list[object]] = [[]]
    traits += [["label", *pair] for pair in labels.items()]
    traits += [[kind, value] for kind, value in (("state", state), ("external", external_id)) if value]
    return {f"heroframe:list:{tenant}:{json.dumps(trait)}" for trait in traits}


def lists_of(record: JobRecord) -> set[str]:
    return list_keys(record.tenant, record.job.state, record.job.external_id, record.job.labels)


def entries(record: JobRecord | None) -> dict[tuple[str, str], float]:
    """Every (sorted set, member) that the record implies, with its score."""
    if record is None:
        return {}
    job = record.job
    found = {(key, job.id): float(record.sequence) for key in lists_of(record)}
    if not has_ended(job):
        found[backlog_key(record.tenant, job.bulk), job.id] = 0
    if (deadline := steps.next_deadline(record)) is not None:
        found[TIMERS, job.id] = deadline
    for name, step in record.steps.items():
        if step.state == Step.STATE_READY:
            stage = steps.stage_of(name)
            for key in (ready_key(stage), tenant_ready_key(stage, record.tenant)):
                found[key, f"{job.id}/{name}"] = record.priority
    return found


def counts(before: JobRecord, after: JobRecord, now: float) -> Counter[str]:
    """What one change adds to the metrics, by "metric|label|part"."""
    added: Counter[str] = Counter()

    def observe(metric: str, label: str, seconds: float) -> None:
        added[f"{metric}|{label}|{next(bound for bound in SECONDS_BUCKETS if seconds <= bound)}"] += 1
        added[f"{metric}|{label}|microseconds"] += round(seconds * 1e6)

    for name, step in after.steps.items():
        was, stage = before.steps.get(name), steps.stage_of(name)
        if was and was.state != step.state:
            if step.state == Step.STATE_RUNNING:
                observe("queue_wait", stage, now - was.since)
            elif step.state == Step.STATE_DONE:
                observe("stage", stage, now - was.since)
            elif was.state == Step.STATE_RUNNING:
                added[f"setbacks|{stage}|{'lease_lost' if step.losses > was.losses else 'error'}"] += 1
    if has_ended(after.job) and not has_ended(before.job):
        added[f"jobs|{state_name(after.job)}|{after.job.error.reason}"] += 1
    return added
