"""Linear learners."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, RidgeCV

from heroframe.arrays import Array
from heroframe.learning.export import Estimator
from heroframe.learning.metrics import positives
from heroframe.runtime.graph import Graph

# The ridge penalties to choose among, for rows that are mostly unit vectors.
PENALTIES = (0.2, 0.6, 2)


class Linear(BaseEstimator):  # type: ignore[misc]
    """Scores rows by `rows @ weights + bias`."""

    weights: Array
    bias: float = 0.0

    def predict(self, rows: Array) -> Array:
        scores: Array = rows @ self.weights + self.bias
        return scores

    def graph(self, graph: Graph, rows: str) -> str:
        return graph.dense(rows, self.weights[:, None], np.array([self.bias]))


class Logistic(Linear):
    """Gives the log-odds, which keep their order where probabilities would saturate."""

    def __init__(self, C: float = 0.03) -> None:
        self.C = C

    def fit(self, rows: Array, targets: Array) -> Self:
        model = LogisticRegression(C=self.C, max_iter=500).fit(rows, positives(targets))
        self.weights, self.bias = model.coef_[0], float(model.intercept_[0])
        return self


def ridge() -> Estimator:
    return RidgeCV(np.logspace(-1, 5, 13))
