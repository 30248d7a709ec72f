"""Whether the fusion orders a work's usable frames better than its systems' plain mean, and than any one of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.masters import CORPUS
from benchmarks.quality.films import UNSEEN, WORKS
from benchmarks.quality.grading import LABELS
from benchmarks.quality.ranking import scored
from benchmarks.quality.runs import bundle_without, shot_numbers
from heroframe.arrays import Array
from heroframe.learning.labels import Label, read_labels
from heroframe.learning.metrics import by_query, spearman
from heroframe.runtime.bundle import Bundle

_DRAWS = 1000


class _Work(NamedTuple):
    grades: Array
    scores: dict[str, Array]
    # The rows of each shot.
    shots: list[Array]


def fusion_table() -> Iterator[list[str]]:
    labels = [label for name in ("grades.csv", "grades-test.csv") for label in read_labels(LABELS / name, CORPUS)]
    groups = {
        "Held out in turn": {label.group for label in labels if label.path.name in WORKS},
        "TVSum": {label.group for label in labels if label.group.startswith("tvsum")},
        "Agent 327 and Cosmos": {label.group for label in labels if label.path.name in UNSEEN},
    }
    works = {
        title: [work for name in sorted(names) if (work := _work([label for label in labels if label.group == name]))]
        for title, names in groups.items()
    }
    yield [
        "Spearman on usable frames",
        "Works",
        "Fusion",
        "Plain mean",
        "Lead (95% interval)",
        "Best system",
        "Lead (95% interval)",
    ]
    for title, some in (works | {"All": [work for group in works.values() for work in group]}).items():
        means = {name: _mean(some, [np.arange(len(w.grades)) for w in some], name) for name in some[0].scores}
        best = max(means.keys() - {"fusion", "plain mean"}, key=means.__getitem__)
        draws = np.array([_drawn_leads(some, ("plain mean", best), np.random.default_rng(n)) for n in range(_DRAWS)])
        leads = [
            f"{means['fusion'] - means[rival]:+.3f} ({low:+.3f} to {high:+.3f})"
            for rival, (low, high) in zip(
                ("plain mean", best), np.quantile(draws, (0.025, 0.975), axis=0).T, strict=True
            )
        ]
        fused, mean, single = (f"{means[name]:.3f}" for name in ("fusion", "plain mean", best))
        yield [title, str(len(some)), fused, mean, leads[0], f"{single} (`{best}`)", leads[1]]


def _work(labels: Sequence[Label]) -> _Work | None:
    """None if its usable frames all have one grade."""
    grades = np.array([label.value for label in labels])
    if len(set(grades[grades > 0])) < 2:
        return None
    film = next((label.path.name for label in labels if label.path.name in WORKS), "")
    scores = scored(labels, Bundle.load(bundle_without(film)))[1]
    shots = np.array([_shot(label.path, label.times) for label in labels])[grades > 0]
    return _Work(grades[grades > 0], {name: row[grades > 0] for name, row in scores.items()}, list(by_query(shots)))


def _shot(path: Path, times: tuple[float, ...]) -> str:
    return f"{path} {shot_numbers(path, times) if times else ''}"


def _mean(works: Sequence[_Work], rows: Sequence[Array], name: str) -> float:
    """A work counts by the root of its number of frames."""
    figures = [spearman(work.scores[name][some], work.grades[some]) for work, some in zip(works, rows, strict=True)]
    return float(np.average(figures, weights=[np.sqrt(len(work.grades)) for work in works]))


def _drawn_leads(works: Sequence[_Work], rivals: Sequence[str], random: np.random.Generator) -> list[float]:
    """Works are drawn with replacement, and then the shots of each."""
    drawn = [works[n] for n in random.integers(len(works), size=len(works))]
    rows = [np.concatenate([w.shots[n] for n in random.integers(len(w.shots), size=len(w.shots))]) for w in drawn]
    return [_mean(drawn, rows, "fusion") - _mean(drawn, rows, rival) for rival in rivals]
