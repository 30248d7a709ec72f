"""Our picks beside Hecate's and evenly spaced frames."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks.masters import CORPUS
from benchmarks.quality.films import dressed, plain
from benchmarks.quality.grading import LABELS, OUT, Question
from benchmarks.quality.runs import Pick, name_of, picks_of, shot_numbers, still
from benchmarks.quality.sheets import contact_sheet
from heroframe.learning.labels import read_labels
from heroframe.media.probe import probe
from heroframe.media.reader import open_reader
from heroframe.media.source import FileSource

_STRONG, _TOP = 3, 5


def table(films: Sequence[str], store: str) -> Iterator[list[str]]:
    """`store` names the file of their grades. It also draws one sheet a film."""
    entries = {film: _methods(film) for film in films}
    pictures = {pick.name: pick.picture for methods in entries.values() for some in methods.values() for pick in some}
    labels = (label for name in ("grades.csv", "grades-test.csv") for label in read_labels(LABELS / name, CORPUS))
    answers = Question(store, "rubric.md", "grade").answers(pictures, {label.item: label.concept for label in labels})
    grades = {name: int(grade) for name, grade in answers.items()}
    strong_shots = [_strong_shots(film, grades) for film in films]
    most = [min(len(shots), _TOP) for shots in strong_shots]
    yield [
        "Picks",
        "Strong in the top five",
        *(Path(film).stem for film in films),
        "Unusable in the top ten",
        "Mean grade",
    ]
    yield ["Shots with a strong frame, up to five", str(sum(most)), *map(str, most), "", ""]
    for method in entries[films[0]]:
        graded = [[grades[pick.name] for pick in methods[method]] for methods in entries.values()]
        strong, every = [film[:_TOP].count(_STRONG) for film in graded], [grade for film in graded for grade in film]
        counted = np.minimum(strong, most).sum()
        share = f"{counted} of {sum(most)} ({counted / sum(most):.0%})"
        yield [method, share, *map(str, strong), f"{every.count(0)} of {len(every)}", f"{np.mean(every):.2f}"]
    reached = [
        len(
            shots.intersection(
                shot_numbers(plain(film), [pick.frame.time_seconds for pick in ours["heroframe"][:_TOP]])
            )
        )
        for (film, ours), shots in zip(entries.items(), strong_shots, strict=True)
    ]
    yield [
        "Those shots that heroframe's top five come from",
        f"{sum(reached)} of {sum(most)}",
        *map(str, reached),
        "",
        "",
    ]
    for film, methods in entries.items():
        _draw(methods, grades, OUT / f"{Path(film).stem}.jpg")


def _methods(film: str) -> dict[str, list[Pick]]:
    theirs = sorted((CORPUS / "peer-picks/hecate" / Path(film).stem).glob("*.jpg"))
    methods = {
        "heroframe": picks_of(plain(film), film),
        "Hecate": [Pick(f"hecate/{path.name}", still(path)) for path in theirs],
        "Evenly spaced": _evenly(plain(film)),
        "heroframe, dressed": picks_of(dressed(film), film),
    }
    return {method: picks for method, picks in methods.items() if picks}


def _strong_shots(film: str, grades: Mapping[str, int]) -> set[int]:
    """Those in which any frame, picked or not, has been graded strong."""
    times = [
        float(name.split("@")[1]) for name in grades if name.startswith(f"films/{film}@") and grades[name] == _STRONG
    ]
    return set(shot_numbers(plain(film), times))


def _evenly(movie: Path) -> list[Pick]:
    """Its top five are every other one, so they too span the film."""
    track = probe(FileSource(movie))
    with open_reader(FileSource(movie), track) as reader:
        frames = [reader.shown_at(share * track.movie.duration_seconds) for share in (np.arange(10) + 0.5) / 10]
        picks = [Pick(name_of(movie, frame.time_seconds), frame.picture()) for frame in frames]
    return picks[::2] + picks[1::2]


def _draw(methods: Mapping[str, list[Pick]], grades: Mapping[str, int], path: Path) -> None:
    """Two rows for each method."""
    blank = ("", np.full((1, 1, 3), 96, np.uint8))
    rows = (
        [(f"{method} {rank}: grade {grades[pick.name]}", pick.picture) for rank, pick in enumerate(picks, 1)]
        for method, picks in methods.items()
    )
    contact_sheet([cell for row in rows for cell in (row + [blank] * 10)[:10]], 5).save(path)
