"""Times whole commands."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HEROFRAME = Path(sys.executable).with_name("heroframe")
Command = tuple[str | Path, ...]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_megabytes: float


def measure(*command: str | Path, repeats: int = 1, environment: dict[str, str] | None = None) -> Cost:
    """The run of median length."""
    return _median([_once(command, environment) for _ in range(repeats)])


def side_by_side(*commands: Command, repeats: int) -> list[Cost]:
    """In turns, so that a busy spell of the machine slows them alike."""
    turns = [[_once(command) for command in commands] for _ in range(repeats)]
    return [_median(costs) for costs in zip(*turns, strict=True)]


def bare_decode(movie: Path) -> Command:
    return "ffmpeg", "-v", "error", "-i", movie, "-an", "-f", "null", "-"


def _median(costs: Sequence[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


def _once(command: Command, environment: dict[str, str] | None = None) -> Cost:
    start, nothing = time.perf_counter(), subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=subprocess.PIPE, env=environment) as process:
        assert process.stderr
        complaints = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed: {complaints.decode()[-500:]}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)
