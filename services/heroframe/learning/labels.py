"""Reads a `labels.csv`: images or movie times, each with a grade and perhaps a group."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from heroframe.errors import HeroframeError


@dataclass(frozen=True)
class Label:
    path: Path
    time_seconds: float | None
    value: float
    # Rows of one group never lie on both sides of a split.
    group: str
    # The row's name in runs and reports.
    item: str
    # The file and line that it came from.
    place: str

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this row in any error."""
        try:
            yield
        except HeroframeError as error:
            raise HeroframeError(error.reason, f"{self.place}: {self.item}: {error}") from error


def read_labels(table: Path, root: Path, column: str = "grade") -> list[Label]:
    with table.open(newline="", encoding="utf-8-sig") as file:
        return [
            Label(
                root / row["file"],
                float(row["time_seconds"]) if row.get("time_seconds") else None,
                float(row[column]),
                row.get("group") or row["file"],
                "@".join(filter(None, [row["file"], row.get("time_seconds")])),
                f"{table}:{line}",
            )
            for line, row in enumerate(csv.DictReader(file), 2)
        ]
