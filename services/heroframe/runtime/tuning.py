"""A bundle's `tuning.toml`: the thresholds and costs by which its scores become picks."""

import math
import tomllib
from types import SimpleNamespace
from typing import Any

FILE = "tuning.toml"
# Its tables, and their numbers, are attributes: `tuning.faults.soft`.
Tuning = SimpleNamespace


def read_tuning(shipped: bytes, own: bytes) -> Tuning:
    """A number that a bundle lacks is the shipped one."""
    tables = tomllib.loads(shipped.decode())
    try:
        given = tomllib.loads(own.decode("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{FILE}: {error}") from error
    for table, numbers in given.items():
        for name, value in numbers.items() if isinstance(numbers, dict) else [("", numbers)]:
            if name not in tables.get(table, ()):
                raise ValueError(f"{FILE} has {table}.{name}, which this release does not know")
            if wanted := _unlike(name, value, tables[table][name]):
                raise ValueError(f"{table}.{name} in {FILE} must be {wanted}, not {value!r}")
            tables[table][name] = value
    return Tuning(**{table: Tuning(**numbers) for table, numbers in tables.items()})


def _unlike(name: str, value: Any, shipped: float) -> str:
    """What the value should be, if it is not."""
    whole = isinstance(shipped, int)
    if type(value) not in ((int,) if whole else (int, float)) or not math.isfinite(value):
        return "a whole number" if whole else "a number"
    if name.endswith("cost"):
        return "zero or more" if value < 0 else ""
    return "above zero" if value <= 0 else "at most one" if name.endswith("quantile") and value > 1 else ""
