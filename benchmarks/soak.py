"""`make soak`: under steady mixed work, memory, descriptors, Redis keys and disk must stay flat."""

import argparse
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import httpx

from benchmarks.movies import short_clips
from benchmarks.platform import Platform, until
from heroframe import HeroframeError

_ROUNDS = 5
_RESULT_SECONDS = 10
# What may be added between the first round, which warms everything up, and the last.
_SLACK = {"memory MB": 60, "descriptors": 20, "Redis keys": 0, "store files": 0}


def work(platform: Platform, movies: list[Path], seconds: float, pause: float) -> int:
    """Jobs that succeed, fail, are cancelled and are deleted."""
    end = time.monotonic() + seconds
    for number in count():
        if time.monotonic() > end:
            return number
        with platform.client() as client, suppress(HeroframeError):
            job = client.upload(movies[number % len(movies)], count=2, labels={"number": str(number)})
            if number % 7 == 3:
                (client.cancel if number % 2 else client.delete)(job.id)
            client.wait(job.id)
            for url in client.get(job.id).image_urls.values():
                httpx.get(url).raise_for_status()
        time.sleep(pause)
    raise AssertionError


def at_rest(platform: Platform) -> dict[str, int]:
    with platform.client() as client:
        until(lambda: not list(client.jobs()))
    with suppress(TimeoutError):
        until(lambda: not platform.stored() and not platform.redis().exists("heroframe:litter"), 30)
    processes = [process for found in platform.processes().values() for process in found]
    return {
        "memory MB": sum(process.memory_full_info().pss for process in processes) >> 20,
        "descriptors": sum(process.num_fds() for process in processes),
        "Redis keys": platform.redis().dbsize(),
        "store files": len(platform.stored()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--pause", type=float, default=2, help="seconds between jobs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Platform(Path(name), result_seconds=_RESULT_SECONDS) as platform:
        (Path(name) / "broken.mp4").write_text("not a movie")
        movies, rounds = [*short_clips(Path(name)), Path(name) / "broken.mp4"], []
        for _ in range(_ROUNDS):
            jobs = work(platform, movies, options.minutes * 60 / _ROUNDS, options.pause)
            rounds.append(at_rest(platform))
            print(f"after {jobs} more jobs: {rounds[-1]}", flush=True)
    grown = [measure for measure, slack in _SLACK.items() if rounds[-1][measure] > rounds[0][measure] + slack]
    sys.exit(f"not flat: {', '.join(grown)}" if grown else 0)


if __name__ == "__main__":
    main()
