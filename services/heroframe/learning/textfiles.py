"""Tables as people save them: any usual separator, a byte-order mark, empty rows and a title above."""

import csv
import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from heroframe.errors import about, invalid
from heroframe.media.source import FileSource

_SHOWN_PROBLEMS = 5


@dataclass(frozen=True)
class Row:
    # "file:line".
    place: str
    cells: list[str]


@dataclass
class Problems:
    """Collected, so that one run shows them all."""

    found: list[str] = field(default_factory=list)

    def add(self, place: str, what: str) -> None:
        self.found.append(f"{place}: {what}")

    def number(self, place: str, text: str) -> float:
        value = as_number(text)
        if value is None or not math.isfinite(value):
            self.add(place, f"{text!r} is not a number")
        return value or 0.0

    def summary(self) -> list[str]:
        more = len(self.found) - _SHOWN_PROBLEMS
        return self.found[:_SHOWN_PROBLEMS] + [f"and {more} more"] * (more > 0)

    def stop_if_any(self) -> None:
        if self.found:
            raise invalid("; ".join(self.summary()))


def as_number(text: str) -> float | None:
    """A comma inside a cell is a decimal comma: no score or label runs to thousands."""
    try:
        return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None


def read_text(path: Path) -> str:
    try:
        with about(path), FileSource(path).open() as file:
            return file.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise invalid(f"{path}: this is not UTF-8 text; save it as UTF-8") from None


def read_rows(path: Path) -> list[Row]:
    """The rows that hold anything, with their cells trimmed."""
    lines = read_text(path).splitlines()
    # The separator is the one on most lines; a comma loses a tie, since it may be a decimal one.
    seen = Counter({mark: sum(mark in line for line in lines[:200]) for mark in "\t;|,"})
    mark, count = seen.most_common(1)[0]
    if 2 * count < sum(bool(line.strip()) for line in lines[:200]):
        mark, lines = " ", [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True)
    try:
        rows = [Row(f"{path}:{reader.line_num}", [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise invalid(f"{path}:{reader.line_num}: {error}") from error
    rows = [row for row in rows if any(row.cells) and not row.cells[0].startswith("# ")]
    if not rows:
        raise invalid(f"{path}: the file is empty")
    # A spreadsheet may keep empty columns on either side.
    used = [index for row in rows for index, cell in enumerate(row.cells) if cell]
    first, last = min(used), max(used)
    return [Row(row.place, row.cells[first : last + 1]) for row in rows]
