"""`make bench-platform`: the platform against the same work in one process, in one run."""

import asyncio
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

import heroframe
from benchmarks.masters import CORPUS, master
from benchmarks.movies import shot, write_movie
from benchmarks.platform import Platform
from heroframe.results import state_name
from heroframe.v1.thumbnail_service_pb2 import GetJobRequest
from heroframe.v1.thumbnail_service_pb2_grpc import ThumbnailServiceStub

_CALLERS, _JOBS, _RATE_SECONDS = 50, 1000, 4


def batch(platform: Platform, folder: Path) -> str:
    """Gives the id of a job with a full result."""
    movies = [master(), *sorted((CORPUS / "films").iterdir())]
    with platform.client() as client:
        heroframe.pick(movies[-1], output=folder, effort="fast")  # Both sides start warm.
        client.wait(client.upload(movies[-1], effort="fast").id)
        start = time.perf_counter()
        local = [heroframe.pick(movie, output=folder) for movie in movies]
        middle = time.perf_counter()
        jobs = [client.upload(movie).id for movie in movies]
        served = [client.download(job, folder / "served") for job in jobs]
        here, there = middle - start, time.perf_counter() - middle
    same = sum(a.frames == b.frames for a, b in zip(local, served, strict=True))
    print(
        f"{len(movies)} movies: {here:.1f} s in process, {there:.1f} s served: {here / there:.0%}; {same} equal",
        flush=True,
    )
    return jobs[0]


async def rate(call: Callable[[], Awaitable[object]]) -> float:
    end = time.perf_counter() + _RATE_SECONDS

    async def caller() -> int:
        calls = 0
        while time.perf_counter() < end:
            await call()
            calls += 1
        return calls

    return sum(await asyncio.gather(*(caller() for _ in range(_CALLERS)))) / _RATE_SECONDS


async def reads(platform: Platform, job_id: str) -> None:
    async with grpc.aio.insecure_channel(platform.address) as channel:
        check, get = health_pb2_grpc.HealthStub(channel).Check, ThumbnailServiceStub(channel).GetJob
        health = await rate(lambda: check(health_pb2.HealthCheckRequest()))
        status = await rate(lambda: get(GetJobRequest(id=job_id)))
    print(
        f"{health:.0f} health checks a second, {status:.0f} reads of a finished job: {status / health:.0%}", flush=True
    )


def crowd(platform: Platform, folder: Path) -> None:
    clip = write_movie(folder / "clip.mp4", shot("astronaut", 3, (192, 108)))

    def caller(_: int) -> list[str]:
        with platform.client() as client:
            jobs = [client.upload(clip, count=1).id for _ in range(_JOBS // _CALLERS)]
            return [state_name(list(client.watch(job))[-1]) for job in jobs]

    start = time.perf_counter()
    with ThreadPoolExecutor(_CALLERS) as callers:
        states = Counter(state for ended in callers.map(caller, range(_CALLERS)) for state in ended)
    print(f"{_JOBS} jobs from {_CALLERS} clients in {time.perf_counter() - start:.0f} s: {dict(states)}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name, Platform(Path(name), max_requests_per_second=10**6) as platform:
        asyncio.run(reads(platform, batch(platform, Path(name))))
        crowd(platform, Path(name))


if __name__ == "__main__":
    main()
