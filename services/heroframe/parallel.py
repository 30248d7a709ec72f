"""Spreads work over the cores that this process may use."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import cv2

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Whole tasks run side by side; threads inside each would only compete.
cv2.setNumThreads(0)


@cache
def cores() -> int:
    """The cores of this machine, or of this container's quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(count, math.ceil(int(quota) / int(period)))
    except (OSError, ValueError):
        return count


def in_parallel(work: Callable[[Item], Outcome], items: Iterable[Item], workers: int = 0) -> Iterator[Outcome]:
    """Like `map`, on threads: decoding, OpenCV and ONNX Runtime all release the interpreter."""
    with ThreadPoolExecutor(workers or cores()) as pool:
        yield from pool.map(work, items)
