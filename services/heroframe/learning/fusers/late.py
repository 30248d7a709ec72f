"""The paper's late fusion: LFmin, LFmax, LFmean, LFmedian and LFweight."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from heroframe.arrays import Array
from heroframe.learning.learners.linear import Linear
from heroframe.learning.metrics import best_first, by_query, merit, queries_of
from heroframe.runtime.graph import Graph

_TOPS = (2, 3, 5, 10, 20)
_ALPHAS = (0.01, 0.03, 0.06, 0.1, 0.25, 0.5)


class OrderStatistic(BaseEstimator):  # type: ignore[misc]
    """A fixed mix of each row's scores, taken in order of size."""

    def __init__(self, kind: str = "mean") -> None:
        self.kind = kind

    def fit(self, rows: Array, targets: Array) -> Self:
        count = rows.shape[1]
        places = {"min": [0], "max": [count - 1], "median": [(count - 1) // 2, count // 2], "mean": range(count)}[
            self.kind
        ]
        self.mix = np.eye(count)[list(places)].mean(axis=0)
        return self

    def predict(self, rows: Array) -> Array:
        return np.sort(rows, axis=1) @ self.mix  # type: ignore[no-any-return]

    def graph(self, graph: Graph, rows: str) -> str:
        ordered = graph.op("TopK", rows, np.array([len(self.mix)]), largest=0, unused_outputs=1)
        return graph.op("MatMul", ordered, self.mix[:, None])


class Weighted(Linear):
    """The top N systems, with weights that fall by α a rank. N and α are searched for."""

    def fit(self, rows: Array, targets: Array, groups: Array) -> Self:
        ranks, queries = np.argsort(best_first(rows, targets, groups)), list(by_query(queries_of(groups)))
        trials = [np.maximum(1 - ranks * alpha, 0) * (ranks < top) for top in (*_TOPS, len(ranks)) for alpha in _ALPHAS]
        self.weights = max(
            np.unique([w / w.sum() for w in trials], axis=0), key=lambda w: merit(rows @ w, targets, queries)
        )
        return self
