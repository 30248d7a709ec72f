"""Makes the world match the records: takes back leases, ends waits, expires jobs, sweeps and wakes.

Every gateway runs one; they need not know of each other.
"""

import logging
import threading
import time
from collections.abc import Callable

from heroframe.errors import HeroframeError
from heroframe.jobs import indexes, steps
from heroframe.jobs.attempts import attempt_next
from heroframe.jobs.queues import Waker
from heroframe.jobs.records import NOT_OURS, Records, redis_errors
from heroframe.jobs.store import Store
from heroframe.jobs.webhooks import notify
from heroframe.results import has_ended
from heroframe.web.network import Networks

log = logging.getLogger(__name__)
_PASS_SECONDS = 0.5
_BATCH = 500
_WEBHOOK_THREADS = 8
# After Redis was away, healthy workers get this long to renew their leases.
_GRACE_SECONDS = 3


class Reconciler:
    def __init__(self, records: Records, store: Store, waker: Waker, allowed: Networks) -> None:
        self._records = records
        self._store = store
        self._waker = waker
        self._allowed = allowed
        self._stopped = threading.Event()
        self._in_touch_since: float | None = None

    def start(self) -> None:
        # Each has its own thread, so that a slow store or receiver holds up no lease.
        for chore in (self._keep_time, self._sweep, *[self._send_webhook] * _WEBHOOK_THREADS):
            threading.Thread(target=self._repeat, args=(chore,), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _repeat(self, chore: Callable[[], bool]) -> None:
        """`chore` says whether it has more to do at once."""
        more = False
        while not self._stopped.wait(0 if more else _PASS_SECONDS):
            more = False
            try:
                more = chore()
            except HeroframeError:
                continue  # Redis or the store is away, which health and the steps report.
            except Exception:
                log.exception("the reconciler failed, and carries on")

    def _keep_time(self) -> bool:
        since, self._in_touch_since = self._in_touch_since or time.monotonic(), None
        due = self._due(indexes.TIMERS)
        self._in_touch_since = since
        if time.monotonic() < since + _GRACE_SECONDS:
            due = []
        for job_id in due:
            try:
                self._records.update(job_id, lambda record, now: steps.pass_time(record, now, self._records.rules))
                self._records.remove(job_id, lambda record, now: has_ended(record.job) and steps.expiry(record) <= now)
            except HeroframeError as error:
                if error.reason not in NOT_OURS:
                    raise
        self._waker.wake()
        return len(due) == _BATCH

    def _sweep(self) -> bool:
        due = self._due(indexes.LITTER)
        for folder in due:
            try:
                self._store.remove(folder)
            except HeroframeError as error:
                log.warning("a folder cannot be cleared yet", extra={"folder": folder, "cause": error.message})
                self._records.mark_litter(folder, self._records.rules.lease_seconds, renew=True)
                continue
            with redis_errors():
                self._records.redis.zrem(indexes.LITTER, folder)
        return len(due) == _BATCH

    def _send_webhook(self) -> bool:
        return attempt_next(
            self._records, self._store, [steps.NOTIFY], lambda lease, _: notify(lease.record, self._allowed), None
        )

    def _due(self, key: str) -> list[str]:
        with redis_errors():
            return [
                found.decode()
                for found in self._records.redis.zrangebyscore(key, "-inf", self._records.now(), 0, _BATCH)
            ]
