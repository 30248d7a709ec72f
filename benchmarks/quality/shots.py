"""How well `shots` finds transitions, beside each of PySceneDetect's detectors at its defaults."""

import csv
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import heroframe
from benchmarks.masters import CORPUS
from benchmarks.peers import scenedetect
from benchmarks.quality.films import UNSEEN
from benchmarks.quality.grading import LABELS
from benchmarks.quality.joined import Transition, joined_film
from heroframe.learning.shipped.tables import read_table
from heroframe.media.probe import probe
from heroframe.media.source import FileSource
from heroframe.parallel import in_parallel
from heroframe.results import SENSITIVE

Film = tuple[Path, list[Transition]]
# The errors on other seeds have had a say in the rules.
_SEEDS = range(12, 24)
_SLACK_SECONDS = 0.1
# The labels leave out a fade at either end of a film, so nothing is counted against a detector there.
_ENDS_SECONDS = 2.5
_DETECTORS = ("adaptive", "content", "hash", "hist", "threshold")


def shots_table() -> Iterator[list[str]]:
    scenedetect()
    real = [labelled_film(path) for path in sorted((CORPUS / "films").iterdir())]
    sets = {
        "Generated": [joined_film(seed) for seed in _SEEDS],
        "Unseen films": [film for film in real if film[0].name in UNSEEN],
        "Films learnt from": [film for film in real if film[0].name not in UNSEEN],
    }
    yield ["F1 (found, missed, false)", *sets]
    yield ["heroframe", *(_figure(films, [_ours(path) for path, _ in films]) for films in sets.values())]
    for name in _DETECTORS:
        starts: Callable[[Film], list[float]] = partial(_theirs, name)
        yield [f"`detect-{name}`", *(_figure(films, list(in_parallel(starts, films))) for films in sets.values())]


def labelled_film(path: Path) -> Film:
    movie, rows = probe(FileSource(path)).movie, read_table(LABELS / "cuts.csv")
    marked = [
        Transition(row["kind"], int(row["first"]) / movie.frame_rate, int(row["last"]) / movie.frame_rate)
        for row in rows
        if row["file"] == path.name
    ]
    ends = (0, movie.duration_seconds - _ENDS_SECONDS)
    return path, [*marked, *(Transition("unsure", start, start + _ENDS_SECONDS) for start in ends)]


def matched(truth: Sequence[Transition], starts: Sequence[float]) -> tuple[int, list[Transition], list[float]]:
    """How many were found, those that were missed, and the false starts. A transition accounts for one start."""

    def holds(one: Transition, time: float) -> bool:
        return one.start - _SLACK_SECONDS <= time <= one.end + _SLACK_SECONDS

    left, missed, sure = list(starts), [], [one for one in truth if one.kind != "unsure"]
    for one in sure:
        if inside := [time for time in left if holds(one, time)]:
            left.remove(inside[0])
        else:
            missed.append(one)
    false = [time for time in left if not any(holds(one, time) for one in truth if one.kind == "unsure")]
    return len(sure) - len(missed), missed, false


def _figure(films: Sequence[Film], starts: Sequence[list[float]]) -> str:
    outcomes = (matched(truth, found) for (_, truth), found in zip(films, starts, strict=True))
    found, missed, false = np.sum([(count, len(lost), len(extra)) for count, lost, extra in outcomes], axis=0)
    return f"{2 * found / (2 * found + missed + false):.3f} ({found}, {missed}, {false})"


def _ours(movie: Path) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        frames = heroframe.shots(movie, output=folder, allow=SENSITIVE).frames
    return sorted(frame.shot.start_seconds for frame in frames)[1:]


def _theirs(detector: str, film: Film) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        listing = ("list-scenes", "--skip-cuts", "-f", "scenes.csv")
        subprocess.run([scenedetect(), "-q", "-i", film[0], "-o", folder, f"detect-{detector}", *listing], check=True)
        rows = csv.DictReader((Path(folder) / "scenes.csv").read_text().splitlines())
        return [float(row["Start Time (seconds)"]) for row in rows][1:]
