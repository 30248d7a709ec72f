"""Job records in Redis. They are the truth: every change is one durable transaction."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from heroframe.errors import HeroframeError, Reason
from heroframe.jobs import indexes, steps
from heroframe.jobs.settings import Settings
from heroframe.results import has_ended
from heroframe.v1.records_pb2 import JobRecord

Answer = TypeVar("Answer")
# Changes a record in place, given Redis's time. It may run several times.
Change = Callable[[JobRecord, float], Answer]
log = logging.getLogger(__name__)
# How many of the best steps a worker tries, when others take them first.
_CLAIM_DEPTH = 8
# The job is gone, or is a newer release's to move on.
NOT_OURS = (Reason.NOT_FOUND, Reason.WRONG_STATE)


@dataclass(frozen=True)
class Lease:
    record: JobRecord
    name: str
    token: str


@contextmanager
def redis_errors() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        message = f"the job database is not available ({type(error).__name__})"
        raise HeroframeError(Reason.SERVICE_UNAVAILABLE, message, retry_seconds=1) from error


def parse(data: bytes | None) -> JobRecord | None:
    if data is None:
        return None
    record = JobRecord.FromString(data)
    if record.format_version > steps.FORMAT_VERSION:
        raise HeroframeError(Reason.WRONG_STATE, "a newer release of heroframe wrote this job")
    return record


def no_such_job() -> HeroframeError:
    return HeroframeError(Reason.NOT_FOUND, "there is no such job; it may have expired or been deleted")


class Records:
    def __init__(self, settings: Settings) -> None:
        # One retry replaces a connection that a restart broke; callers decide about the rest.
        self.redis: Any = redis.Redis.from_url(settings.redis(), retry=Retry(NoBackoff(), 1))
        self._tenants = list(settings.all_tenants())
        self.rules = steps.Rules(
            settings.lease_seconds, settings.result_seconds, settings.outage_seconds, settings.max_attempts
        )

    def now(self) -> float:
        """Redis's time, so that machines need not agree on theirs."""
        with redis_errors():
            return _seconds(self.redis.time())

    def get(self, job_id: str) -> JobRecord | None:
        with redis_errors():
            return parse(self.redis.get(indexes.job_key(job_id)))

    def create(self, record: JobRecord, max_backlog: int) -> JobRecord:
        """Store a new job, and give it; or give the job that already has its id."""

        def attempt(pipe: Any) -> JobRecord:
            if existing := parse(pipe.get(indexes.job_key(record.job.id))):
                return existing
            now = _seconds(pipe.time())
            self.check_backlog(record.tenant, record.job.bulk, max_backlog)
            if (
                record.pins.copy_key.startswith(record.folder)
                and (pipe.zscore(indexes.LITTER, record.folder) or 0) < now + 1
            ):
                raise HeroframeError(Reason.STORE_UNAVAILABLE, "the upload stalled and was cleared away; send it again")
            record.format_version, record.sequence = steps.FORMAT_VERSION, pipe.incr(indexes.SEQUENCE)
            record.job.create_time.FromMicroseconds(round(now * 1e6))
            steps.begin(record, now)
            _write(pipe, None, record)
            pipe.zrem(indexes.LITTER, record.folder)
            return record

        return self._transact(record.job.id, attempt)

    def check_backlog(self, tenant: str, bulk: bool, most: int) -> None:
        with redis_errors():
            if self.redis.zcard(indexes.backlog_key(tenant, bulk)) >= most:
                message = (
                    f"{most} {'bulk' if bulk else 'normal'} jobs are unfinished, which is the limit; try again later"
                )
                raise HeroframeError(Reason.BACKLOG_FULL, message, retry_seconds=5)

    def update(self, job_id: str, change: Change[Answer]) -> tuple[JobRecord, Answer]:
        def attempt(pipe: Any) -> tuple[JobRecord, JobRecord, Answer]:
            data = pipe.get(indexes.job_key(job_id))
            before, after, now = parse(data), parse(data), _seconds(pipe.time())
            if before is None or after is None:
                raise no_such_job()
            answer = change(after, now)
            if after != before:
                _write(pipe, before, after)
                for field, amount in indexes.counts(before, after, now).items():
                    pipe.hincrby(indexes.COUNTERS, field, amount)
            return before, after, answer

        before, after, answer = self._transact(job_id, attempt)
        if has_ended(after.job) and not has_ended(before.job):
            log.info(
                "job ended",
                extra={"job_id": job_id, "reason": after.job.error.reason, "cause": after.job.error.message},
            )
        return after, answer

    def remove(self, job_id: str, when: Change[bool] = lambda record, now: True) -> None:
        """Forget a job. Its folder becomes litter, to be swept once any worker on it has noticed."""

        def attempt(pipe: Any) -> None:
            record, now = parse(pipe.get(indexes.job_key(job_id))), _seconds(pipe.time())
            if record and when(record, now):
                _write(pipe, record, None)
                pipe.zadd(indexes.LITTER, {record.folder: now + self.rules.lease_seconds})

        self._transact(job_id, attempt)

    def mark_litter(self, folder: str, after_seconds: float, *, renew: bool = False) -> None:
        with redis_errors():
            self.redis.zadd(indexes.LITTER, {folder: self.now() + after_seconds}, xx=renew)

    def claim(self, stages: Sequence[str], token: str) -> Lease | None:
        """Lease a ready step of these stages: the most urgent one of the tenant whose turn it is."""
        for member in self._in_turn(stages):
            if lease := self._try_claim(*member.split("/"), token=token):
                with suppress(redis.RedisError):  # The lease stands, and the tenant merely gets another turn.
                    started = lease.record.steps[lease.name].since
                    self.redis.zadd(indexes.turns_key(stages), {lease.record.tenant: started})
                return lease
        return None

    def _in_turn(self, stages: Sequence[str]) -> list[str]:
        """The first few ready steps of each tenant. No bulk step comes before a normal one."""
        # The shared list also holds what an earlier release queued, and the steps of a tenant that has been removed.
        lists = [("", indexes.ready_key(stage)) for stage in stages]
        lists += [(tenant, indexes.tenant_ready_key(stage, tenant)) for tenant in self._tenants for stage in stages]
        with redis_errors(), self.redis.pipeline(transaction=False) as pipe:
            pipe.zrange(indexes.turns_key(stages), 0, -1, withscores=True)
            for _, key in lists:
                pipe.zrange(key, 0, _CLAIM_DEPTH - 1, withscores=True)
            turns, *found = pipe.execute()
        last = {tenant.decode(): time for tenant, time in turns}
        places = {
            member.decode(): (priority >= steps.BULK_PRIORITY, last.get(tenant, 0), priority)
            for (tenant, _), members in zip(lists, found, strict=True)
            for member, priority in members
        }
        return sorted(places, key=lambda member: (places[member], member))

    def _try_claim(self, job_id: str, name: str, *, token: str) -> Lease | None:
        try:
            record, won = self.update(job_id, lambda record, now: steps.claim(record, name, token, now, self.rules))
        except HeroframeError as error:
            if error.reason in NOT_OURS:
                return None
            raise
        return Lease(record, name, token) if won else None

    def page(self, keys: set[str], before: float, size: int) -> Iterator[JobRecord]:
        """The jobs that are in all these lists, newest first, from below the sequence number `before`."""
        with redis_errors():
            shortest = min(keys, key=self.redis.zcard)
            while found := self.redis.zrevrangebyscore(shortest, f"({before}", "-inf", 0, size, withscores=True):
                records = map(parse, self.redis.mget(indexes.job_key(job_id.decode()) for job_id, _ in found))
                yield from (record for record in records if record and keys <= indexes.lists_of(record))
                before = found[-1][1]

    def _transact(self, job_id: str, attempt: Callable[[Any], Answer]) -> Answer:
        with redis_errors():
            answer: Answer = self.redis.transaction(attempt, indexes.job_key(job_id), value_from_callable=True)
        return answer


def _write(pipe: Any, before: JobRecord | None, after: JobRecord | None) -> None:
    old, new = indexes.entries(before), indexes.entries(after)
    pipe.multi()
    if after:
        pipe.set(indexes.job_key(after.job.id), after.SerializeToString())
    elif before:
        pipe.delete(indexes.job_key(before.job.id))
    for key, member in old.keys() - new.keys():
        pipe.zrem(key, member)
    for (key, member), score in new.items() - old.items():
        pipe.zadd(key, {member: score})


def _seconds(time: tuple[int, int]) -> float:
    return time[0] + time[1] / 1e6
