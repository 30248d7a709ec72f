"""Times whole commands."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HEROFRAME = Path(sys.executable).with_name("heroframe")
Command = tuple[str | Path, ...]
_STARTER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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
    """A child's peak memory starts from its parent's, so a bare Python starts the command and reports on it."""
    starter = [sys.executable, "-S", "-c", _STARTER, *command]
    done = subprocess.run(starter, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(f"{command[0]} failed: {done.stderr[-500:]}")
    seconds, kilobytes = map(float, done.stdout.split())
    return Cost(seconds, kilobytes / 1024)
