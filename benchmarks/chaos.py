"""`make chaos`: jobs under seeded random kills and freezes must give exactly the results of a calm run."""

import argparse
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.movies import short_clips
from benchmarks.platform import Platform
from heroframe import Client, HeroframeError

_CLIENTS = 8
_PATIENCE_SECONDS = 300


def outcome(client: Client, movie: Path) -> tuple[bytes, ...]:
    """The result and its images."""
    job = client.upload(movie, count=2)
    result = client.wait(job.id)
    images = (client.image(job.id, frame.images[0].uri) for frame in result.frames)
    return result.SerializeToString(deterministic=True), *images


def strike(platform: Platform, dice: random.Random, everything: bool) -> str:
    named = {name: found for name, found in platform.processes().items() if "tracker" not in name}
    if everything:
        for process in [psutil.Process(platform.supervisor.pid), *(p for found in named.values() for p in found)]:
            with suppress(psutil.Error):
                process.kill()
        platform.supervisor.wait()
        platform.start()
        return "kill everything"
    # Extractors' children hold most of the work, so they are hit most.
    name = dice.choice([*sorted(named), *["extractor child"] * 3 * ("extractor child" in named)])
    process, freeze = dice.choice(named[name]), dice.random() < 0.3
    with suppress(psutil.Error):
        process.send_signal(signal.SIGSTOP if freeze else signal.SIGKILL)
        if freeze:
            time.sleep(dice.uniform(1, 5))
            process.resume()
    return f"{'freeze' if freeze else 'kill'} {name}"


def run(folder: Path, jobs: int, faults: int, seed: int) -> tuple[Counter[str], Counter[str]]:
    """How the jobs ended, and the faults that were dealt."""
    dice, movies, dealt = random.Random(seed), short_clips(folder), Counter[str]()
    with Platform(folder, lease_seconds=3) as platform, ThreadPoolExecutor(_CLIENTS) as clients:
        # One client, as a back end has: having reached the platform once, it waits through outages.
        client = platform.client(patience_seconds=_PATIENCE_SECONDS)
        calm = list(clients.map(lambda movie: outcome(client, movie), movies))

        def verdict(number: int) -> str:
            try:
                return (
                    "same" if outcome(client, movies[number % len(movies)]) == calm[number % len(movies)] else "differs"
                )
            except HeroframeError as error:
                return f"lost: {error}"

        pending = [clients.submit(verdict, number) for number in range(jobs)]
        # Faults are paced by the jobs, so that all of them land on work under way.
        for number in range(faults):
            give_up = time.monotonic() + _PATIENCE_SECONDS
            while (
                sum(job.done() for job in pending) < number * max(jobs - _CLIENTS, 0) / faults
                and time.monotonic() < give_up
            ):
                time.sleep(0.1)
            time.sleep(dice.uniform(0.1, 1))
            dealt[strike(platform, dice, everything=number == faults // 2)] += 1
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while not all(job.done() for job in pending) and time.monotonic() < give_up:
            time.sleep(0.2)
        verdicts = Counter(job.result() if job.done() else "stuck" for job in pending)
        listed = list(client.jobs())
        for job in listed:  # Frees any caller that still waits.
            client.cancel(job.id)
        clients.shutdown(wait=False, cancel_futures=True)
        return verdicts + Counter(duplicated=len(listed) - jobs - len(movies)), dealt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("jobs", 200), ("faults", 60), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        verdicts, dealt = run(Path(folder), **vars(options))
    print(f"{dealt.total()} faults: {dict(sorted(dealt.items()))}\n{options.jobs} jobs: {dict(verdicts)}")
    sys.exit(verdicts != {"same": options.jobs})


if __name__ == "__main__":
    main()
