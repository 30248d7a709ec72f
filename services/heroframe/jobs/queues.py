"""Celery's part: a message only wakes a worker, which then takes the most urgent step from the records.

So a message that is lost is replaced within a second, and one that comes twice finds nothing to do.
"""

import ssl

from celery import Celery
from kombu.exceptions import OperationalError

from heroframe.jobs import indexes
from heroframe.jobs.records import Records, redis_errors
from heroframe.jobs.settings import Settings
from heroframe.jobs.steps import ROLE_STAGES

TASK = "heroframe.work"
WORKER_ROLES = ("extractor", "scorer", "fuser")
_MOST_MESSAGES = 256


def queue_of(role: str) -> str:
    return f"heroframe.{role}"


def celery_app(settings: Settings) -> Celery:
    app = Celery("heroframe", broker=settings.redis())
    app.conf.update(
        accept_content=["json"],
        # Left alone, Celery takes any certificate.
        broker_use_ssl=settings.redis().startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        task_serializer="json",
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 5, "max_retries": 0},
        # Without these three together, Celery 5.7 exits or idles after Redis restarts.
        worker_enable_remote_control=False,
        worker_disable_prefetch=True,
        worker_prefetch_multiplier=4,
        # gRPC and the store's client hang in a forked child.
        worker_pool_start_method="spawn",
        worker_proc_alive_timeout=120,
        # Returns what a movie of an unusual size made the allocator keep. In KiB.
        worker_max_memory_per_child=1_500_000,
    )
    return app


class Waker:
    def __init__(self, app: Celery, records: Records) -> None:
        self._app = app
        self._redis = records.redis

    def wake(self) -> None:
        """See that each role's queue holds a message for every ready step."""
        with redis_errors(), self._redis.pipeline(transaction=False) as pipe:
            for role in WORKER_ROLES:
                pipe.llen(queue_of(role))
                for stage in ROLE_STAGES[role]:
                    pipe.zcard(indexes.ready_key(stage))
            sizes = iter(pipe.execute())
        for role in WORKER_ROLES:
            waiting, ready = next(sizes), sum(next(sizes) for _ in ROLE_STAGES[role])
            try:
                for _ in range(min(ready, _MOST_MESSAGES) - waiting):
                    self._app.send_task(TASK, (role,), queue=queue_of(role), ignore_result=True)
            except OperationalError:
                return  # The reconciler's next pass sends them.
