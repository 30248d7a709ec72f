"""Reads job records on the event loop. Reads that arrive together share one trip to Redis."""

import asyncio
from collections.abc import AsyncIterator

import redis.asyncio
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from heroframe.jobs import indexes
from heroframe.jobs.records import no_such_job, parse, redis_errors
from heroframe.results import has_ended
from heroframe.v1.records_pb2 import JobRecord
from heroframe.v1.thumbnail_service_pb2 import Job

_POLL_SECONDS = {Job.STATE_QUEUED: 0.5, Job.STATE_RUNNING: 0.1}


class Lookups:
    def __init__(self, url: str) -> None:
        self.redis = redis.asyncio.Redis.from_url(url, retry=Retry(NoBackoff(), 1))
        self._wanted: set[str] = set()
        self._next: asyncio.Task[dict[str, bytes | None]] | None = None
        self._one_trip = asyncio.Lock()

    async def find(self, job_id: str) -> JobRecord | None:
        self._wanted.add(job_id)
        self._next = self._next or asyncio.create_task(self._fetch())
        return parse((await asyncio.shield(self._next))[job_id])

    async def owned(self, job_id: str, tenant: str) -> JobRecord:
        """Another tenant's job looks exactly like none."""
        record = await self.find(job_id[:64])
        if record is None or record.tenant != tenant:
            raise no_such_job()
        return record

    async def changes(self, job_id: str, tenant: str) -> AsyncIterator[JobRecord]:
        """The record now, and whenever its job has changed, until it ends."""
        last = None
        while last is None or not has_ended(last):
            await asyncio.sleep(_POLL_SECONDS[last.state] if last else 0)
            record = await self.owned(job_id, tenant)
            if record.job != last:
                last = Job()
                last.CopyFrom(record.job)
                yield record

    async def _fetch(self) -> dict[str, bytes | None]:
        async with self._one_trip:
            wanted, self._wanted, self._next = list(self._wanted), set(), None
            with redis_errors():
                found = await self.redis.mget([indexes.job_key(job_id) for job_id in wanted])
        return dict(zip(wanted, found, strict=True))  # type: ignore[arg-type]
