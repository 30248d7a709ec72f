"""How good a ranking is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pytrec_eval
from scipy.stats import rankdata

from heroframe.arrays import Array

# A typical group smaller than this is no movie, but a few related stills.
_FEWEST_IN_A_MOVIE = 5
_SURELY_A_MOVIE = 50


@dataclass(frozen=True)
class Truth:
    """Labelled items, row by row."""

    # Items are ranked within their movie.
    movies: Array
    items: Array
    values: Array
    relevant: Array
    places: list[str]
    # Rows of one group never lie on both sides of a split.
    groups: Array

    @property
    def graded(self) -> bool:
        return is_graded(self.values)

    @property
    def targets(self) -> Array:
        return as_targets(self.values)

    def barren(self) -> list[str]:
        """A warning for each movie that has nothing to find."""
        return [
            f"{self.places[rows[0]]}: {self.movies[rows[0]]} has no positives, so its average precision is 0"
            for rows in by_query(self.movies)
            if not self.relevant[rows].any()
        ]


def is_graded(values: Array) -> bool:
    return len(np.unique(values)) > 2


def as_targets(values: Array) -> Array:
    """From 0 to 1."""
    targets: Array = (values - values.min()) / (np.ptp(values) or 1)
    return targets


def positives(values: Array) -> Array:
    """Of binary labels, the higher; of graded ones, those above the median."""
    above: Array = values > (np.median(values) if is_graded(values) else values.min())
    return above if above.any() else (values == values.max()) & (values > 0)


def queries_of(groups: Array) -> Array:
    """The groups, if they are movies. Else the rows are ranked together, bar any large movies among them."""
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    movies = sizes >= (0 if np.median(sizes) >= _FEWEST_IN_A_MOVIE else _SURELY_A_MOVIE)
    return np.where(movies[members], groups, "all")


def by_query(queries: Array) -> Iterator[Array]:
    order = np.argsort(queries, kind="stable")
    return iter(np.split(order, np.unique(queries[order], return_index=True)[1][1:]))


def centred(values: Array, groups: Array) -> Array:
    """Each row less its movie's mean."""
    differences = values.astype(np.float32)
    for rows in by_query(queries_of(groups)):
        differences[rows] -= differences[rows].mean(axis=0)
    return differences


def spearman(scores: Array, values: Array) -> float:
    return float(np.corrcoef(rankdata(scores), rankdata(values))[0, 1]) if np.ptp(scores) and np.ptp(values) else 0.0


def merit(scores: Array, targets: Array, queries: list[Array]) -> float:
    """A quick figure to choose by: mean Spearman for graded labels, else mean average precision."""
    if is_graded(targets):
        return float(np.mean([spearman(scores[rows], targets[rows]) for rows in queries]))
    ranks = (np.flatnonzero(targets[rows][np.argsort(-scores[rows], kind="stable")]) + 1 for rows in queries)
    return float(np.mean([(np.arange(1, len(found) + 1) / found).sum() / max(len(found), 1) for found in ranks]))


def best_first(matrix: Array, targets: Array, groups: Array) -> Array:
    """The columns, in order of merit."""
    queries = list(by_query(queries_of(groups)))
    return np.argsort([-merit(column, targets, queries) for column in matrix.T], kind="stable")


class Judge:
    """Measures rankings of some of the truth's rows, movie by movie. A NaN score is an item not retrieved."""

    def __init__(self, truth: Truth, rows: Array) -> None:
        self._values, self._graded = truth.values[rows], truth.graded
        self._movies = {str(truth.movies[rows[part[0]]]): part for part in by_query(truth.movies[rows])}
        self._items = {movie: truth.items[rows[part]] for movie, part in self._movies.items()}
        qrels = {
            m: dict(zip(self._items[m].tolist(), truth.relevant[rows[p]].astype(int).tolist(), strict=True))
            for m, p in self._movies.items()
        }
        self._trec = pytrec_eval.RelevanceEvaluator(qrels, {"map", "map_cut.10"})

    def __call__(self, scores: Array) -> dict[str, dict[str, float]]:
        ranked = {movie: np.isfinite(scores[part]) for movie, part in self._movies.items()}
        run = {
            m: dict(zip(self._items[m][has].tolist(), scores[self._movies[m]][has].tolist(), strict=True))
            for m, has in ranked.items()
            if has.any()
        }
        measures = {
            m: {"map": found["map"], "map_at_10": found["map_cut_10"]} for m, found in self._trec.evaluate(run).items()
        }
        if self._graded:
            from sklearn.metrics import ndcg_score

            for movie, found in measures.items():
                part = self._movies[movie]
                given, gains = np.nan_to_num(scores[part], nan=-1e300), self._values[part] - self._values.min()
                found |= {
                    "ndcg": float(ndcg_score([gains], [given])) if len(part) > 1 else 1.0,
                    "spearman": spearman(given, gains),
                }
        return measures
