"""Compares rankings with each other, with chance and with the best single system, under one split."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.stats import mannwhitneyu, rankdata

from heroframe.arrays import Array
from heroframe.learning.metrics import Judge, Truth, by_query, merit
from heroframe.learning.reliability import reliability

RANDOM, BEST_SINGLE = "random", "best single"
_RANDOM_DRAWS = 5
_RESAMPLES = 200
_MISTAKES = 6
# The rows tested, and each ranking's scores for them.
Trial = tuple[Array, Mapping[str, Array]]


@dataclass(frozen=True)
class Comparison:
    protocol: str
    # The ranking that the headline and the mistakes are of.
    subject: str
    # The measure that intervals, tests and the order are of.
    measure: str
    movies: int
    # Best first: a name, each measure, `low`, `high`, and `p` against the best single system.
    systems: list[dict[str, Any]]
    reliability: list[dict[str, float]]
    false_positives: list[dict[str, Any]]
    false_negatives: list[dict[str, Any]]
    warnings: list[str]

    def __getitem__(self, name: str) -> dict[str, Any]:
        return next(row for row in self.systems if row["name"] == name)

    def about(self, subject: str, truth: Truth, trial: Trial) -> "Comparison":
        """The same figures, with another ranking's headline and mistakes."""
        positives, negatives = _mistakes(truth, trial[0], trial[1][subject])
        return replace(self, subject=subject, false_positives=positives, false_negatives=negatives)


def compare(
    truth: Truth, trials: Sequence[Trial], subject: str, protocol: str, warnings: Sequence[str] = ()
) -> Comparison:
    measure, measured = "spearman" if truth.graded else "map", _measure(truth, trials)
    by_movie = {name: np.array(list(found[measure].values())) for name, found in measured.items()}
    systems = []
    for name, found in measured.items():
        row: dict[str, Any] = {"name": name} | {
            kind: float(np.mean(list(values.values()))) for kind, values in found.items()
        }
        row["low"], row["high"] = _interval(by_movie[name], truth, trials[0], name)
        if BEST_SINGLE in by_movie and name != BEST_SINGLE and len(by_movie[name]) > 1:
            row["p"] = float(np.nan_to_num(mannwhitneyu(by_movie[name], by_movie[BEST_SINGLE]).pvalue, nan=1))
        systems.append(row)
    ranked = [values for name, values in by_movie.items() if name not in (RANDOM, BEST_SINGLE)]
    movies = len(by_movie[subject])
    return Comparison(
        protocol,
        subject,
        measure,
        movies,
        sorted(systems, key=lambda row: -row[measure]),
        reliability(np.array(ranked)) if len(ranked) > 2 and movies > 3 else [],
        *_mistakes(truth, trials[0][0], trials[0][1][subject]),
        [*warnings, *truth.barren()],
    )


def _measure(truth: Truth, trials: Sequence[Trial]) -> dict[str, dict[str, dict[str, float]]]:
    """By ranking, measure and movie: the mean over trials."""
    random = np.random.default_rng(0)
    seen: defaultdict[tuple[str, str, str], list[float]] = defaultdict(list)
    for rows, rankings in trials:
        judge = Judge(truth, rows)
        draws = [(RANDOM, random.random(len(rows))) for _ in range(-(-_RANDOM_DRAWS // len(trials)))]
        for name, scores in [*rankings.items(), *draws]:
            for movie, measures in judge(scores).items():
                for kind, value in measures.items():
                    seen[name, kind, movie].append(value)
    measured: dict[str, dict[str, dict[str, float]]] = {}
    for (name, kind, movie), values in sorted(seen.items()):
        measured.setdefault(name, {}).setdefault(kind, {})[movie] = float(np.mean(values))
    return measured


def _interval(by_movie: Array, truth: Truth, trial: Trial, name: str) -> tuple[float, float]:
    """95%, by resampling the movies or, where there is one, its items."""
    random, (rows, rankings) = np.random.default_rng(0), trial
    if len(by_movie) > 1:
        means = random.choice(by_movie, (10 * _RESAMPLES, len(by_movie))).mean(axis=1)
    else:
        scores, targets = np.nan_to_num(rankings.get(name, random.random(len(rows))), nan=-1e300), truth.targets[rows]
        means = np.array(
            [merit(scores, targets, [draw]) for draw in random.integers(len(rows), size=(_RESAMPLES, len(rows)))]
        )
        means += by_movie[0] - means.mean()
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)


def _mistakes(truth: Truth, rows: Array, scores: Array) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The negatives ranked highest in their movies, and the positives ranked lowest."""
    ranks, sizes = np.zeros(len(rows)), np.zeros(len(rows))
    for part in by_query(truth.movies[rows]):
        ranks[part], sizes[part] = rankdata(-np.nan_to_num(scores[part], nan=-1e300), "ordinal"), len(part)
    surprise = 1 - (ranks - 0.5) / sizes - truth.targets[rows]

    def worst(order: Array, relevant: bool) -> list[dict[str, Any]]:
        chosen = order[truth.relevant[rows][order] == relevant][:_MISTAKES]
        facts = ((rows[i], int(ranks[i]), int(sizes[i])) for i in chosen)
        return [
            {
                "movie": str(truth.movies[row]),
                "item": str(truth.items[row]),
                "label": float(truth.values[row]),
                "rank": rank,
                "of": size,
                "place": truth.places[row],
            }
            for row, rank, size in facts
        ]

    return worst(np.argsort(-surprise), False), worst(np.argsort(surprise), True)
