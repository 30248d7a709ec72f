"""Stored blind answers about pictures, and shuffled sheets for the pictures that have none."""

import csv
import random
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.quality.sheets import contact_sheet
from heroframe.arrays import Picture

LABELS = Path("labels")
OUT = Path("out/quality")
_PER_SHEET = 16


class UngradedError(Exception):
    pass


def _rows(path: Path) -> list[list[str]]:
    return [row[:2] for row in csv.reader(path.read_text().splitlines()) if row] if path.exists() else []


@dataclass(frozen=True)
class Question:
    # Its answers are kept in `labels/NAME.csv`.
    name: str
    rubric: str
    # What a grader writes after each number.
    column: str

    def answers(
        self, pictures: Mapping[str, Picture], known: Mapping[str, str] = {}, captions: Mapping[str, str] = {}
    ) -> dict[str, str]:
        """By picture. Answers to the last sheets are taken into the store first."""
        store, folder = LABELS / f"{self.name}.csv", OUT / f"to-grade/{self.name}"
        key, given = dict(_rows(OUT / f"{self.name}-key.csv")), dict(_rows(folder / "answers.csv"))
        stored = dict(_rows(store)[1:]) | {
            name: given[number].strip() for number, name in key.items() if number in given
        }
        store.write_text("".join(f"{a},{b}\n" for a, b in [("picture", self.column), *sorted(stored.items())]))
        answers = dict(known) | stored
        if ungraded := sorted(set(pictures) - set(answers)):
            random.Random(0).shuffle(ungraded)
            self._write_sheets(folder, [(captions.get(name, ""), pictures[name]) for name in ungraded])
            # The key lies outside the folder, which shows numbers alone.
            (OUT / f"{self.name}-key.csv").write_text("".join(f"{n},{name}\n" for n, name in enumerate(ungraded)))
            raise UngradedError(
                f"{len(ungraded)} pictures have no answer. Give {folder} alone to a grader, who writes "
                f"NUMBER,{self.column.upper()} lines to answers.csv there; then run this part again."
            )
        return answers

    def _write_sheets(self, folder: Path, shown: list[tuple[str, Picture]]) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        shutil.copy(LABELS / self.rubric, folder / "rubric.md")
        (folder / "captions.txt").write_text("".join(f"{n} {caption}\n" for n, (caption, _) in enumerate(shown)))
        cells = [(str(number), picture) for number, (_, picture) in enumerate(shown)]
        for start in range(0, len(cells), _PER_SHEET):
            contact_sheet(cells[start : start + _PER_SHEET]).save(folder / f"{start // _PER_SHEET:02}.png")
