"""One attempt at one step: take the lease, keep it while there is progress, and report how it went."""

import faulthandler
import logging
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from heroframe.errors import HeroframeError, Reason
from heroframe.jobs import steps
from heroframe.jobs.records import Lease, Records
from heroframe.jobs.store import Store, attempt_folder

log = logging.getLogger(__name__)
# Does a step. It must call its second argument now and then, which raises once the work is unwanted.
Work = Callable[[Lease, Callable[[], None]], steps.Outcome]
# Finished work waits this long for Redis to come back, rather than be done again.
_REPORT_SECONDS = 120


class _Pulse:
    """Renews a lease, and ends this process if the work shows no sign of life."""

    def __init__(self, records: Records, lease: Lease, stall_seconds: float | None) -> None:
        self._records = records
        self._lease = lease
        self._stall_seconds = stall_seconds
        self._armed_at = -1.0
        self._lock = threading.Lock()
        self._lost = False
        self._over = threading.Event()
        threading.Thread(target=self._renew, daemon=True).start()
        self.alive()

    def alive(self) -> None:
        if self._lost:
            raise HeroframeError(Reason.CANCELLED, "the step's lease is gone")
        if self._stall_seconds and time.monotonic() > self._armed_at + 0.5:
            with self._lock:
                self._armed_at = time.monotonic()
                # Its timer runs outside the interpreter, so it fires whatever the decoder is stuck in.
                faulthandler.dump_traceback_later(self._stall_seconds + 0.5, exit=True)

    def disarm(self) -> None:
        if self._stall_seconds:
            self._stall_seconds = None
            faulthandler.cancel_dump_traceback_later()

    def stop(self) -> None:
        self._over.set()

    def _renew(self) -> None:
        lease, rules = self._lease, self._records.rules
        while not self._lost and not self._over.wait(min(rules.lease_seconds / 5, 1.5)):
            try:
                self._lost = not self._records.update(
                    lease.record.job.id, lambda r, now: steps.renew(r, lease.name, lease.token, now, rules)
                )[1]
            except HeroframeError as error:
                self._lost = error.reason is Reason.NOT_FOUND


def attempt_next(
    records: Records, store: Store, stages: Sequence[str], work: Work, stall_seconds: float | None
) -> bool:
    """Whether there was a step to attempt."""
    lease = records.claim(stages, uuid.uuid4().hex[:16])
    if lease is None:
        return False
    about, start = {"job_id": lease.record.job.id, "step": lease.name}, time.monotonic()
    pulse = _Pulse(records, lease, stall_seconds)
    try:
        ending = _run(work, lease, pulse)
        if isinstance(ending, HeroframeError):
            log.warning("step failed", extra={**about, "reason": ending.reason, "cause": ending.message})
        kept = _report(records, lease, steps.fail if isinstance(ending, HeroframeError) else steps.finish, ending)
    finally:
        pulse.stop()
    if kept:
        log.info("step done", extra={**about, "seconds": round(time.monotonic() - start, 3)})
    else:
        _discard(records, store, lease)
    return True


def _run(work: Work, lease: Lease, pulse: _Pulse) -> steps.Outcome | HeroframeError:
    try:
        return work(lease, pulse.alive)
    except HeroframeError as error:
        return error
    except Exception as error:  # A fault of ours must still end the job.
        log.exception("unexpected error", extra={"job_id": lease.record.job.id, "step": lease.name})
        return HeroframeError(
            Reason.INTERNAL, f"the {steps.stage_of(lease.name)} stage failed with {type(error).__name__}"
        )
    finally:
        pulse.disarm()


def _report(records: Records, lease: Lease, change: Callable[..., Any], ending: object) -> bool:
    give_up = time.monotonic() + _REPORT_SECONDS
    while True:
        try:
            return bool(
                records.update(
                    lease.record.job.id, lambda r, now: change(r, lease.name, lease.token, ending, now, records.rules)
                )[1]
            )
        except HeroframeError as error:
            if error.reason is Reason.NOT_FOUND:
                return False
            if time.monotonic() > give_up:
                raise
            time.sleep(0.3)


def _discard(records: Records, store: Store, lease: Lease) -> None:
    """Remove what an attempt wrote that no record names. If the job is gone, that is its whole folder."""
    with suppress(HeroframeError):
        current = records.get(lease.record.job.id)
        if current and current.folder == lease.record.folder:
            store.remove(attempt_folder(lease.record, lease.name))
        else:
            records.mark_litter(lease.record.folder, 0)
