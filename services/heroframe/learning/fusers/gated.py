"""The default bundle's MLP, for labels whose lowest grade means "unusable".

A few films cannot teach twenty weights: free ones lose to the plain mean on a film that they have not seen. So the
weights stay close to the recipe's votes, and a small network that only has to spot unusable frames gates their sum.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier

from heroframe.arrays import Array, sigmoid
from heroframe.learning.metrics import centred
from heroframe.runtime.graph import Graph

_SHRINKAGE = 0.05
# Added to the gate's log-odds: on a new film it errs, so mere doubt must cost a frame little.
_BENEFIT_OF_DOUBT = 3.0


class GatedMLP(BaseEstimator):  # type: ignore[misc]
    def __init__(self, votes: Sequence[float] | None = None, width: int = 16, decay: float = 0.005) -> None:
        self.votes = votes
        self.width = width
        self.decay = decay

    def fit(self, rows: Array, targets: Array, groups: Array) -> Self:
        usable = targets > targets.min()
        graded = usable if len(np.unique(targets)) > 2 else np.full(len(rows), True)
        gaps, wanted = centred(rows[graded], groups[graded]), centred(targets[graded], groups[graded])
        votes = np.array(self.votes or np.ones(rows.shape[1]), float)
        votes *= max(wanted @ (gaps @ votes) / (np.square(gaps @ votes).sum() or 1), 1e-3)
        change = Ridge(_SHRINKAGE * len(gaps), fit_intercept=False).fit(gaps, wanted - gaps @ votes).coef_
        self.weights = np.maximum(votes + change, 0)
        # A gate must lower a score, so no score may be negative.
        self.lift = max(-float((rows @ self.weights).min()), 0.0)
        self.gate = MLPClassifier(
            (self.width,), alpha=self.decay * len(rows), solver="lbfgs", max_iter=150, random_state=0
        ).fit(rows - 0.5, usable)
        return self

    def predict(self, rows: Array) -> Array:
        (first, second), (inner, outer) = self.gate.coefs_, self.gate.intercepts_
        log_odds = np.maximum((rows - 0.5) @ first + inner, 0) @ second + outer
        scores: Array = (rows @ self.weights + self.lift) * sigmoid(log_odds[:, 0] + _BENEFIT_OF_DOUBT)
        return scores

    def graph(self, graph: Graph, rows: str) -> str:
        (first, second), (inner, outer) = self.gate.coefs_, self.gate.intercepts_
        hidden = graph.op("Relu", graph.dense(rows, first, inner - 0.5 * first.sum(axis=0)))
        gate = graph.op("Sigmoid", graph.dense(hidden, second, outer + _BENEFIT_OF_DOUBT))
        return graph.op("Mul", graph.dense(rows, self.weights[:, None], np.array([self.lift])), gate)
