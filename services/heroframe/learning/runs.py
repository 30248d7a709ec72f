"""Runs and ground truth, in MediaEval's and TREC's forms."""

import csv
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np

from heroframe.arrays import Array
from heroframe.errors import invalid
from heroframe.learning.metrics import Truth
from heroframe.learning.textfiles import Problems, as_number, read_rows

# A movie and an item, in lower case.
Key = tuple[str, str]
# By the number of columns: where the item and the value are. The movie is always first.
_RUN_FORMS = {4: (1, 3), 6: (2, 4)}
_TRUTH_FORMS = {3: (1, 2), 4: (2, 3), 5: (1, 2)}


@dataclass(frozen=True)
class Entry:
    movie: str
    item: str
    value: float
    place: str


def read_run(path: Path) -> dict[Key, Entry]:
    return _read(path, _RUN_FORMS, "movie,item,decision,score or TREC's six")


def read_truth(path: Path) -> dict[Key, Entry]:
    return _read(path, _TRUTH_FORMS, "movie,item,label,score,rank or TREC's four")


def _read(path: Path, forms: dict[int, tuple[int, int]], expected: str) -> dict[Key, Entry]:
    rows, problems = read_rows(path), Problems()
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    if width not in forms:
        raise invalid(f"{rows[-1].place}: there are {width} columns; expected {expected}")
    item, value = forms[width]
    entries: dict[Key, Entry] = {}
    for row in rows:
        cells = row.cells
        if not entries and not problems.found and not any(as_number(cell) is not None for cell in cells[1:]):
            continue  # A title or a header.
        if len(cells) != width:
            problems.add(row.place, f"there are {len(cells)} columns, and other rows have {width}")
            continue
        # Where spaces part the columns, a name's own are escaped.
        names = [unquote(cells[index]) if item == 2 else cells[index] for index in (0, item)]
        entry = Entry(names[0], names[1], problems.number(row.place, cells[value]), row.place)
        if not all(names):
            problems.add(row.place, "the movie or the item is empty")
        first = entries.setdefault((entry.movie.casefold(), entry.item.casefold()), entry)
        if first is not entry:
            problems.add(row.place, f"{entry.item} repeats {first.place}")
    if not entries:
        problems.add(str(path), f"no row has the columns {expected}")
    problems.stop_if_any()
    return entries


def as_truth(entries: list[Entry]) -> Truth:
    """As for trec_eval, any label above zero is relevant."""
    values = np.array([entry.value for entry in entries])
    movies, items = np.array([e.movie.casefold() for e in entries]), np.array([e.item for e in entries])
    return Truth(movies, items, values, values > 0, [entry.place for entry in entries], movies)


def write_run(path: Path, movies: Array, items: Array, scores: Array) -> None:
    """TREC's form if the name ends in `.trec`, else MediaEval's. The decision is 1 for a movie's best tenth."""
    trec = path.suffix == ".trec"
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, delimiter=" " if trec else ",", lineterminator="\n")
        for movie in dict.fromkeys(movies):
            rows = sorted(np.flatnonzero(movies == movie), key=lambda row: -scores[row])
            for rank, row in enumerate(rows):
                decision, score = int(rank < len(rows) / 10), f"{scores[row]:.9g}"
                cells = [quote(movie, "/@"), 0, quote(items[row], "/@"), decision, score, "heroframe"]
                table.writerow(cells if trec else [movie, items[row], decision, score])
