"""Times whole commands."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HEROFRAME = Path(sys.executable).with_name("heroframe")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_megabytes: float


def measure(*command: str | Path, repeats: int = 1) -> Cost:
    """The run of median length."""
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as process:
            assert process.stderr
            complaints = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command[0]} failed: {complaints.decode()[-500:]}")
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return sorted(costs, key=lambda cost: cost.seconds)[repeats // 2]


def bare_decode(movie: Path, repeats: int = 1) -> Cost:
    return measure("ffmpeg", "-v", "error", "-i", movie, "-an", "-f", "null", "-", repeats=repeats)
