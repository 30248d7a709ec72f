"""Tables as people save them: any usual separator, a byte-order mark, empty rows and a title above."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clevercsv.consistency import ConsistencyDetector

from heroframe.errors import about, invalid
from heroframe.media.source import FileSource

_SHOWN_PROBLEMS = 5
_SEPARATORS = "\t;|, "
_SNIFFED_LINES = 60
# How a number is written with each decimal mark: the marks that may group its thousands.
_GROUPING = {".": ",'\\s", ",": ".'\\s"}
_NUMBER = {
    mark: re.compile(rf"[-+]?(?=\D?\d)([1-9]\d{{0,2}}([{groups}]\d{{3}})+|\d*)([{mark}]\d*)?([eE][-+]?\d+)?")
    for mark, groups in _GROUPING.items()
}


@dataclass(frozen=True)
class Row:
    # "file:line".
    place: str
    cells: list[str]

    def columns(self, roles: Mapping[str, Sequence[str]]) -> dict[str, int]:
        """As a header: the place of each role's column, which has the first of that role's names that is there."""
        names = [column_name(cell) for cell in self.cells]
        known = {role: [name for name in aliases if name in names] for role, aliases in roles.items()}
        return {role: names.index(found[0]) for role, found in known.items() if found}

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


@dataclass
class Problems:
    """Collected, so that one run shows them all."""

    found: list[str] = field(default_factory=list)

    def add(self, place: str, what: str) -> None:
        self.found.append(f"{place}: {what}")

    def summary(self) -> list[str]:
        more = len(self.found) - _SHOWN_PROBLEMS
        return self.found[:_SHOWN_PROBLEMS] + [f"and {more} more"] * (more > 0)

    def stop_if_any(self) -> None:
        if self.found:
            raise invalid("; ".join(self.summary()))


class Numbers:
    """Reads the numbers of one column, whose other cells settle what the comma of `1,250` means."""

    def __init__(self, column: Iterable[str], problems: Problems) -> None:
        self._problems = problems
        self._marks = {mark for found in map(_readings, column) if len(found) == 1 for mark in found}

    def read(self, place: str, text: str) -> float:
        found = {mark: value for mark, plain in _readings(text).items() if math.isfinite(value := float(plain))}
        if not found:
            self._problems.add(place, f"{text!r} is not a number")
        if len(set(found.values())) < 2:
            return next(iter(found.values()), 0)
        if len(self._marks) == 1 or ("." in text and "," not in self._marks):
            return found[next(iter(self._marks), ".")]
        self._problems.add(place, f"{text!r} may mean {found['.']:g} or {found[',']:g}; write it so that it cannot")
        return found["."]


def is_number(text: str) -> bool:
    return bool(_readings(text))


def _readings(text: str) -> dict[str, str]:
    """As Python would write it, by each decimal mark with which it is a number."""
    text = text.replace("\N{MINUS SIGN}", "-")
    fitting = (mark for mark, form in _NUMBER.items() if form.fullmatch(text))
    return {mark: re.sub(f"[{_GROUPING[mark]}]", "", text).replace(",", ".") for mark in fitting}


def plain_name(cell: str) -> str:
    """A space that does not break is a space."""
    return " ".join(cell.split())


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.casefold())


def read_text(path: Path) -> str:
    try:
        with about(path), FileSource(path).open() as file:
            return file.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise invalid(f"{path}: this is not UTF-8 text; save it as UTF-8") from None


def read_rows(path: Path) -> list[Row]:
    """The rows that hold anything, with their cells trimmed."""
    lines = read_text(path).splitlines()
    if broken := next((number for number, line in enumerate(lines, 1) if "\0" in line), 0):
        raise invalid(f"{path}:{broken}: there is a zero byte, so this is not UTF-8 text; save it as UTF-8")
    separator = _separator([line for line in lines if line.strip()][-_SNIFFED_LINES:])
    if separator == " ":  # Among spaces, a tab is one more.
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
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


def _separator(lines: Sequence[str]) -> str:
    found = ConsistencyDetector().detect("\n".join(lines), list(_SEPARATORS))
    return found.delimiter if found and found.delimiter else ","
