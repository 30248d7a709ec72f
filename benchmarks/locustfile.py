"""Locust's users: back ends that ingest titles, and storefronts that read results. `make load` starts it."""

import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import grpc.experimental.gevent
from locust import User, between, events, task
from locust.env import Environment

from heroframe import Client, HeroframeError

grpc.experimental.gevent.init_gevent()
FINISHED: list[tuple[str, str]] = []
SUBMITTED: set[str] = set()


class Caller(User):
    abstract = True

    def on_start(self) -> None:
        self.client = Client(self.host, patience_seconds=0)

    def record(self, kind: str, name: str, seconds: float, error: Exception | None = None) -> None:
        events.request.fire(
            request_type=kind, name=name, response_time=seconds * 1000, response_length=0, exception=error
        )

    @contextmanager
    def timed(self, name: str, kind: str = "call") -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        except HeroframeError as error:
            self.record(kind, name, time.perf_counter() - start, error)
        else:
            self.record(kind, name, time.perf_counter() - start)


class Ingest(Caller):
    weight = 1
    wait_time = between(0.5, 2)

    @task
    def title(self) -> None:
        movie, bulk = random.choice(os.environ["LOAD_MOVIES"].splitlines()), random.random() < 0.3
        kind = "bulk" if bulk else "normal"
        with self.timed(f"{kind}: submit to result", "job"):
            start = time.perf_counter()
            job = (self.client.upload if Path(movie).is_file() else self.client.submit)(
                movie, bulk=bulk, labels={"load": "test"}
            )
            self.record("call", "submit", time.perf_counter() - start)
            SUBMITTED.add(job.id)
            FINISHED.append((job.id, self.client.wait(job.id).frames[0].images[0].uri))
            job = self.client.get(job.id)
            self.record(
                "job",
                f"{kind}: queue wait",
                (job.start_time.ToDatetime() - job.create_time.ToDatetime()).total_seconds(),
            )


class Storefront(Caller):
    weight = 3
    wait_time = between(0.1, 0.5)

    @task(6)
    def status(self) -> None:
        if FINISHED:
            with self.timed("get job"):
                self.client.get(random.choice(FINISHED)[0])

    @task(3)
    def image(self) -> None:
        if FINISHED:
            with self.timed("get image"):
                self.client.image(*random.choice(FINISHED))

    @task(1)
    def listing(self) -> None:
        with self.timed("list jobs"):
            next(self.client.jobs(labels={"load": "test"}), None)


@events.quitting.add_listener
def summarise(environment: Environment) -> None:
    total = environment.stats.total
    seconds = (total.last_request_timestamp or time.time()) - total.start_time
    print(f"{len(FINISHED)} titles in {seconds:.0f} s: {len(FINISHED) * 3600 / seconds:.0f} titles an hour")
    with Client(environment.host, patience_seconds=0) as client:
        for job_id in SUBMITTED:
            client.delete(job_id)
