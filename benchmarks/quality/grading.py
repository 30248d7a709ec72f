"""Stored grades, and blind sheets for the pictures that have none."""

import csv
import random
import shutil
from collections.abc import Mapping
from pathlib import Path

from benchmarks.masters import CORPUS
from benchmarks.quality.sheets import contact_sheet
from heroframe.arrays import Picture
from heroframe.learning.labels import read_labels

LABELS = Path("labels")
_STORE = LABELS / "picks.csv"
_PER_SHEET = 16


def _rows(path: Path) -> list[list[str]]:
    return [row for row in csv.reader(path.read_text().splitlines()) if row] if path.exists() else []


def stored_grades(out: Path) -> dict[str, int]:
    """By picture. Answers to the last sheets are taken into the store first."""
    key, answers = dict(_rows(out / "key.csv")), dict(_rows(out / "to-grade/grades.csv"))
    grades = dict(_rows(_STORE)[1:]) | {name: answers[number] for number, name in key.items() if number in answers}
    _STORE.write_text("".join(f"{name},{grade}\n" for name, grade in [("picture", "grade"), *sorted(grades.items())]))
    known = {label.item: int(label.value) for label in read_labels(LABELS / "grades.csv", CORPUS)}
    return known | {name: int(grade) for name, grade in grades.items()}


def write_sheets(ungraded: Mapping[str, Picture], out: Path) -> Path:
    """The folder shows numbers alone; the key lies outside it."""
    folder, names = out / "to-grade", sorted(ungraded)
    random.Random(0).shuffle(names)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    shutil.copy(LABELS / "rubric.md", folder)
    (out / "key.csv").write_text("".join(f"{number},{name}\n" for number, name in enumerate(names)))
    cells = [(str(number), ungraded[name]) for number, name in enumerate(names)]
    for start in range(0, len(cells), _PER_SHEET):
        contact_sheet(cells[start : start + _PER_SHEET]).save(folder / f"{start // _PER_SHEET:02}.png")
    return folder
