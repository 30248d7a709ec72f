from hypothesis import given, settings
from hypothesis import strategies as st

from heroframe import HeroframeError, Reason
from heroframe.jobs import indexes, steps
from heroframe.results import has_ended
from heroframe.v1.records_pb2 import JobRecord, Step
from heroframe.v1.result_pb2 import Result
from heroframe.v1.thumbnail_service_pb2 import Job

RULES = steps.Rules(lease_seconds=10, result_seconds=1e6, outage_seconds=60, max_attempts=5)


def outcome_of(name):
    return steps.Outcome(
        3 if name in ("plan:0", "shortlist:0") else 1, result=Result(format_version=1) if name == "render:0" else None
    )


def queued(now=0, **job):
    record = JobRecord(format_version=steps.FORMAT_VERSION, job=Job(id="a", **job))
    steps.begin(record, now)
    return record


def ready(record):
    return sorted(name for name, step in record.steps.items() if step.state == Step.STATE_READY)


@settings(max_examples=200)
@given(
    st.lists(
        st.tuples(st.sampled_from(["claim"] * 3 + ["finish"] * 3 + ["fail", "expire"]), st.integers(0, 99)), max_size=90
    )
)
def test_in_any_order_of_events_a_job_is_never_stuck_and_a_step_has_one_winner(events):
    record, now, attempts, winners = queued(), 1.0, [], {}
    for number, (event, choice) in enumerate(events):
        if event == "claim" and ready(record):
            attempts.append((ready(record)[choice % len(ready(record))], f"token{number}"))
            assert steps.claim(record, *attempts[-1], now, RULES)
            assert not steps.claim(record, attempts[-1][0], "late", now, RULES)
        elif event == "expire":
            steps.pass_time(record, now := now + 11, RULES)
        elif attempts:
            name, token = attempts[-1 - choice % min(len(attempts), 4)]
            if event == "fail":
                steps.fail(record, name, token, HeroframeError(Reason.STORE_UNAVAILABLE, "down"), now, RULES)
            elif steps.finish(record, name, token, outcome_of(name), now, RULES):
                assert winners.setdefault(name, token) == token == record.steps[name].token
        assert any(key == indexes.TIMERS or ":ready:" in key for key, _ in indexes.entries(record))
        assert has_ended(record.job) == (record.job.HasField("result") != record.job.HasField("error"))
        assert not record.job.HasField("result") or len(winners) == 11


def test_a_lost_lease_can_no_longer_finish():
    record = queued()
    steps.claim(record, "plan:0", "frozen", 1, RULES)
    steps.pass_time(record, 12, RULES)
    steps.claim(record, "plan:0", "fresh", 12, RULES)
    assert not steps.renew(record, "plan:0", "frozen", 13, RULES)
    assert not steps.finish(record, "plan:0", "frozen", steps.Outcome(), 13, RULES)


def test_a_job_keeps_its_place_until_it_loses_a_step_twice():
    record, places = queued(), []
    for now in (0, 20):
        steps.claim(record, "plan:0", f"t{now}", now, RULES)
        steps.pass_time(record, now + 11, RULES)
        places.append(record.priority)
    assert places == [0, 600]


def test_an_outage_is_waited_out_but_not_for_ever():
    record, now = queued(), 1
    while not has_ended(record.job):
        steps.claim(record, "plan:0", "t", now, RULES)
        steps.fail(record, "plan:0", "t", HeroframeError(Reason.STORE_UNAVAILABLE, "the store is full"), now, RULES)
        now = now if has_ended(record.job) else steps.next_deadline(record)
        steps.pass_time(record, now, RULES)
    assert (60 < now < 70, record.job.error.message) == (True, "the store is full")


def test_a_short_movie_overtakes_a_long_one_and_both_overtake_bulk():
    jobs = {"bulk": (queued(0, bulk=True), 5), "long": (queued(100), 7200), "short": (queued(400), 60)}
    for record, seconds in jobs.values():
        steps.claim(record, "plan:0", "t", 500, RULES)
        steps.finish(record, "plan:0", "t", steps.Outcome(movie_seconds=seconds), 500, RULES)
    assert sorted(jobs, key=lambda name: jobs[name][0].priority) == ["short", "long", "bulk"]


def test_a_job_of_format_1_that_is_under_way_starts_over_and_a_finished_one_stays():
    record = queued()
    steps.claim(record, "plan:0", "t", 1, RULES)
    steps.finish(record, "plan:0", "t", outcome_of("plan:0"), 2, RULES)
    record.format_version = 1
    finished = JobRecord(format_version=1, job=Job(state=Job.STATE_SUCCEEDED, result=Result(format_version=1)))
    assert not steps.claim(record, "survey:0", "u", 3, RULES)
    assert not steps.claim(finished, "notify:0", "v", 3, RULES)
    assert (ready(record), record.format_version) == (["plan:0"], steps.FORMAT_VERSION)
    assert (finished.job.state, finished.format_version) == (Job.STATE_SUCCEEDED, 1)
