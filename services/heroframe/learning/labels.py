"""Labelled data: a `labels.csv` of images or movie times, or a folder laid out as Interestingness10k is."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from heroframe.errors import HeroframeError, Reason, about, invalid
from heroframe.learning.metrics import Truth, positives, queries_of
from heroframe.learning.runs import read_truth
from heroframe.learning.textfiles import Numbers, Problems, Row, column_name, is_number, plain_name, read_rows
from heroframe.times import parse_time

_ROLES = {
    "file": ("file", "file_name", "filename", "path", "image", "movie", "video"),
    "time": ("time_seconds", "time", "seconds"),
    "start": ("start_seconds", "start"),
    "end": ("end_seconds", "end"),
    "group": ("group", "movie_id", "work"),
    "value": ("grade", "label", "score", "rating"),
}
_WORDS = {"no": 0, "false": 0, "yes": 1, "true": 1, "unusable": 0, "weak": 1, "fair": 2, "strong": 3}


@dataclass(frozen=True)
class Label:
    path: Path
    value: float
    # Rows of one group never lie on both sides of a split.
    group: str
    # The row's name in runs and reports.
    item: str
    # The file and line that it came from.
    place: str
    # In a movie: one moment, or a shot's start and end. With neither, the whole movie is the shot.
    times: tuple[float, ...] = ()
    # The label as written, where it names a concept.
    concept: str = ""

    def blamed(self) -> AbstractContextManager[None]:
        return about(f"{self.place}: {self.item}")


def read_data(
    data: Path, *, column: str = "", task: str = "image", part: str = "devset", concepts: bool = False
) -> list[Label]:
    """`data` is a table, a folder with a `labels.csv`, or Interestingness10k, of which `part` is read."""
    if not data.is_dir():
        return read_labels(data, data.parent, column, concepts=concepts)
    if table := next((path for path in data.iterdir() if path.name.lower() == "labels.csv"), None):
        return read_labels(table, data, column, concepts=concepts)
    folder = data if (data / "annotations").is_dir() else data / part
    found = sorted(folder.glob(f"annotations/*-{task}.txt"))
    if len(found) != 1:
        raise HeroframeError(
            Reason.SOURCE_NOT_FOUND, f"{data} needs a labels.csv, or one {part}/annotations/{part}-{task}.txt"
        )
    inner = "images" if task == "image" else "movies"
    entries = read_truth(found[0]).values()
    return _checked(
        [Label(folder / "videos" / e.movie / inner / e.item, e.value, e.movie, e.item, e.place) for e in entries],
        Problems(),
    )


def read_labels(table: Path, root: Path, column: str = "", *, concepts: bool = False) -> list[Label]:
    """Files are named from `root`. With `concepts`, the labels are names and not numbers."""
    rows, problems, labels = read_rows(table), Problems(), []
    top = next((index for index, row in enumerate(rows) if "file" in row.columns(_ROLES)), None)
    if top is None:
        raise invalid(f"{rows[0].place}: a header with the columns file and grade is missing")
    columns = _columns(rows[top], column)
    numbers = {role: Numbers((row.cell(index) for row in rows), problems) for role, index in columns.items()}
    for row in rows[top + 1 :]:
        if any(row.cells[len(rows[top].cells) :]):
            problems.add(row.place, "there are more cells than the header has; put a cell with a comma in quotes")
        cell = {role: row.cell(index) for role, index in columns.items()}
        file, text = cell["file"].replace("\\", "/"), cell["value"].casefold()
        written = [
            f"{numbers[role].read(row.place, cell[role]):f}" if is_number(cell[role]) else cell[role].replace(",", ".")
            for role in (("time",) if cell.get("time") else ("start", "end"))
            if cell.get(role)
        ]
        try:
            times = tuple(parse_time(time, "the time").seconds for time in written)
        except HeroframeError as error:
            problems.add(row.place, error.message)
            continue
        value = (
            0
            if concepts and text
            else _WORDS[text]
            if text in _WORDS
            else numbers["value"].read(row.place, cell["value"])
        )
        item = "@".join([file, *(f"{time:.4f}" for time in times)])
        labels.append(
            Label(
                root / file, value, plain_name(cell.get("group", "")).casefold() or file, item, row.place, times, text
            )
        )
    if not labels:
        problems.add(rows[top].place, "there is no row under the header")
    return _checked(labels, problems)


def _columns(header: Row, wanted: str) -> dict[str, int]:
    names = [column_name(cell) for cell in header.cells]
    columns = header.columns(_ROLES | ({"value": (column_name(wanted),)} if wanted else {}))
    # Beside a file, a column named "movie" says which movie it is from.
    if "group" not in columns and "movie" in names and names[columns["file"]] != "movie":
        columns["group"] = names.index("movie")
    others = [index for index, name in enumerate(names) if name and index not in columns.values()]
    if "value" not in columns:
        if wanted or len(others) != 1:
            choices = ", ".join(header.cells[index] for index in others) or "none"
            raise invalid(
                f"{header.place}: name the labels' column with --column; the choices are: {choices}",
            )
        columns["value"] = others[0]
    return columns


def _checked(labels: list[Label], problems: Problems) -> list[Label]:
    seen: dict[tuple[Path, tuple[float, ...]], Label] = {}
    for label in labels:
        first = seen.setdefault((label.path, label.times), label)
        if first is not label:
            problems.add(label.place, f"{label.item} repeats {first.place}")
        elif not label.path.is_file():
            problems.add(label.place, f"{label.path} is missing")
    problems.stop_if_any()
    return labels


def truth_of(labels: Sequence[Label]) -> Truth:
    values, groups = np.array([label.value for label in labels]), np.array([label.group for label in labels])
    items = np.array([label.item for label in labels])
    return Truth(queries_of(groups), items, values, positives(values), [label.place for label in labels], groups)
