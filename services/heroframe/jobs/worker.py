"""The Celery application of a stage's workers: `celery -A heroframe.jobs.worker worker`."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from celery import signals

from heroframe.errors import HeroframeError
from heroframe.jobs.logs import log_as_json
from heroframe.jobs.queues import TASK, Waker, celery_app
from heroframe.jobs.settings import read_settings

settings = read_settings()
app = celery_app(settings)
signals.setup_logging.connect(lambda **_: log_as_json(), weak=False)


@cache
def _step_taker() -> Callable[[str], None]:
    """Built in each child, so that the parent loads no decoder."""
    from heroframe.jobs.attempts import attempt_next
    from heroframe.jobs.bundles import Bundles
    from heroframe.jobs.grants import Grants
    from heroframe.jobs.records import Records
    from heroframe.jobs.remote import StageServers
    from heroframe.jobs.sources import Sources
    from heroframe.jobs.stage_work import StepRun
    from heroframe.jobs.steps import ROLE_STAGES
    from heroframe.jobs.store import Store

    records, store = Records(settings), Store(settings)
    tools, waker = (
        (records, Sources(settings, store, Grants(settings)), Bundles(store), StageServers(settings)),
        Waker(app, records),
    )

    def take_step(role: str) -> None:
        if attempt_next(
            records, store, ROLE_STAGES[role], lambda *step: StepRun(*tools, *step).run(), settings.stall_seconds
        ):
            waker.wake()

    return take_step


@signals.worker_process_init.connect  # type: ignore[untyped-decorator]
def _warm_up(**_: Any) -> None:
    log_as_json()
    _step_taker()


@app.task(name=TASK)  # type: ignore[untyped-decorator]
def work(role: str) -> None:
    try:
        _step_taker()(role)
    except HeroframeError as error:  # Redis is away; the reconciler wakes a worker when it is back.
        logging.getLogger(__name__).warning(error.message)
