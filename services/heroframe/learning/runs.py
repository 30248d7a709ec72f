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
from heroframe.learning.textfiles import Numbers, Problems, Row, is_number, plain_name, read_rows

# A movie and an item, in lower case.
Key = tuple[str, str]
# The names that a header may give each column, the surest first.
_MOVIES = "movie movie_id video video_id video_name videoname query query_id qid topic"
_ITEMS = "item item_id doc_id docid docno doc document image image_name imagename file file_name filename"
_NAMES = {"movie": _MOVIES.split(), "item": f"{_ITEMS} key_frame keyframe frame shot shot_name segment".split()}


@dataclass(frozen=True)
class _Form:
    value_names: tuple[str, ...]
    # Without a header, by the number of columns: where the item and the value are. The movie is always first.
    places: dict[int, tuple[int, int]]
    expected: str

    @property
    def roles(self) -> dict[str, list[str]]:
        return _NAMES | {"value": list(self.value_names)}


_RUN = _Form(
    ("score", "confidence", "probability", "prediction", "similarity", "sim"),
    {4: (1, 3), 6: (2, 4)},
    "movie,item,decision,score or TREC's six",
)
_TRUTH = _Form(
    ("label", "relevance", "relevant", "rel", "grade", "interesting", "judgment", "judgement", "decision"),
    {3: (1, 2), 4: (2, 3), 5: (1, 2)},
    "movie,item,label,score,rank or TREC's four",
)


@dataclass(frozen=True)
class Entry:
    movie: str
    item: str
    value: float
    place: str


def read_run(path: Path) -> dict[Key, Entry]:
    return _read(path, _RUN)


def read_truth(path: Path) -> dict[Key, Entry]:
    return _read(path, _TRUTH)


def _read(path: Path, form: _Form) -> dict[Key, Entry]:
    rows, problems = read_rows(path), Problems()
    top = _first_of_data(rows, form)
    heading, rows = rows[:top], rows[top:]
    if not rows:
        raise invalid(f"{path}: no row has the columns {form.expected}")
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    movie, item, value = _columns(heading, rows[-1], width, form)
    # Where spaces part TREC's columns, a name's own are escaped.
    name = unquote if (movie, item) == (0, 2) and form.places.get(width) == (item, value) else plain_name
    numbers, entries = Numbers((row.cell(value) for row in rows), problems), dict[Key, Entry]()
    for row in rows:
        if len(row.cells) != width:
            problems.add(row.place, f"there are {len(row.cells)} columns, and other rows have {width}")
            continue
        entry = Entry(name(row.cell(movie)), name(row.cell(item)), numbers.read(row.place, row.cell(value)), row.place)
        if not (entry.movie and entry.item):
            problems.add(row.place, "the movie or the item is empty")
        first = entries.setdefault((entry.movie.casefold(), entry.item.casefold()), entry)
        if first is not entry:
            problems.add(row.place, f"{entry.item} repeats {first.place}")
    problems.stop_if_any()
    return entries


def _first_of_data(rows: list[Row], form: _Form) -> int:
    """The row after a header that names every column. Else the first with a number, or with a movie that has others."""
    numeric = (index for index, row in enumerate(rows) if any(row.cells[1:]) and any(map(is_number, row.cells)))
    first = next(numeric, len(rows))
    for index, row in enumerate(rows[: first + 1]):
        if row.columns(form.roles).keys() == form.roles.keys():
            return index + 1
    movies = {row.cells[0] for row in rows[first:]} - {""}
    return next(
        (index for index, row in enumerate(rows[:first]) if row.cells[0] in movies and any(row.cells[1:])), first
    )


def _columns(heading: list[Row], last: Row, width: int, form: _Form) -> tuple[int, ...]:
    """The movie's, the item's and the value's. A header that leaves one unnamed must at least keep the usual order."""
    roles = form.roles
    header = max(reversed(heading), key=lambda row: len(row.columns(roles)), default=Row("", []))
    named = header.columns(roles)
    if named.keys() == roles.keys():
        if any(header.cells[width:]) or len(header.cells) < width:
            raise invalid(f"{header.place}: the header has {len(header.cells)} columns, and the rows have {width}")
        return tuple(named[role] for role in roles)
    usual = dict(zip(roles, (0, *form.places.get(width, ())), strict=False))
    if len(header.cells) > 2 and (width not in form.places or not named.items() <= usual.items()):
        wanted = " and ".join(names[0] for role, names in roles.items() if role not in named)
        raise invalid(f"{header.place}: the header has no column named {wanted}")
    if width not in form.places:
        raise invalid(f"{last.place}: there are {width} columns; expected {form.expected}")
    return tuple(usual.values())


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
