"""The default bundle's MLP, for labels whose lowest grade means "unusable".

Its log-odds are a weighted sum of the systems, less the output of a hidden layer of gates. A gate is shut, and costs
nothing, until its systems fall low; then no other system can make up for it. No weight is negative, so a frame never
gains by a system's thinking less of it.

It learns the order of each movie's usable frames, where a mistake among the best costs most; the order of spoiled
copies against their originals; and the grades themselves, which keep unusable frames down and make scores compare
between movies.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator

from heroframe.arrays import Array, sigmoid
from heroframe.learning.metrics import by_query, queries_of
from heroframe.runtime.graph import Graph

_MOST_PAIRS = 8000
# A frame's gain doubles this many times from the lowest grade to the highest.
_DOUBLINGS = 3
# For the usual frame, every gate is at least this far shut, in log-odds. So the gates cannot take over from the sum.
_SHUT = 4
# Beside the order of a movie's frames.
_KNOWN_PAIRS_WEIGHT, _GRADES_WEIGHT = 0.8, 0.2


class GatedMLP(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self, votes: Sequence[float] | None = None, width: int = 4, shrinkage: float = 0.0015, decay: float = 0.0001
    ) -> None:
        """`shrinkage` holds the sum's weights down, less so for a larger vote. `decay` holds down the gates'."""
        self.votes = votes
        self.width = width
        self.shrinkage = shrinkage
        self.decay = decay

    def fit(self, rows: Array, targets: Array, groups: Array, originals: Array | None = None) -> Self:
        """`originals` gives, for each row, the row that it is a spoiled copy of, or else itself."""
        random, systems = np.random.default_rng(0), rows.shape[1]
        better, worse, stakes = _pairs(
            targets, groups, np.arange(len(rows)) if originals is None else originals, random
        )
        votes = np.array(self.votes or np.ones(systems), float)
        strengths = np.column_stack(
            [self.shrinkage / np.maximum(votes, 1e-3), np.full((systems, self.width), self.decay)]
        )
        self.usual = rows[targets > targets.min()].mean(axis=0)
        inputs = np.column_stack([rows - self.usual, np.ones(len(rows))])

        def loss(flat: Array) -> tuple[float, Array]:
            self.layers = flat.reshape(systems + 1, -1)
            log_odds = self.predict(rows)
            lead, weights = log_odds[better] - log_odds[worse], self.layers[:-1]
            value = stakes @ np.logaddexp(0, -lead) + (strengths * weights**2).sum()
            value += _GRADES_WEIGHT * np.mean(np.logaddexp(0, log_odds) - targets * log_odds)
            pulls = stakes * sigmoid(-lead)
            slope = np.bincount(worse, pulls, len(rows)) - np.bincount(better, pulls, len(rows))
            slope = slope + _GRADES_WEIGHT * (sigmoid(log_odds) - targets) / len(rows)
            through = np.column_stack([np.ones(len(rows)), sigmoid(-inputs @ self.layers[:, 1:])])
            gradient = inputs.T @ (slope[:, None] * through)
            gradient[:-1] += 2 * strengths * weights
            return value, gradient.ravel()

        start = np.vstack([random.random((systems, 1 + self.width)) ** 4 * 3, [0, *[_SHUT] * self.width]])
        bounds = [(0, None)] * start[:-1].size + [(None, None)] + [(_SHUT, None)] * self.width
        best = minimize(loss, start.ravel(), jac=True, bounds=bounds, options={"maxiter": 400})
        self.layers = best.x.reshape(start.shape)
        return self

    def predict(self, rows: Array) -> Array:
        sums = (rows - self.usual) @ self.layers[:-1] + self.layers[-1]
        return sums[:, 0] - np.logaddexp(0, -sums[:, 1:]).sum(axis=1)  # type: ignore[no-any-return]

    def graph(self, graph: Graph, rows: str) -> str:
        weights, bias = self.layers[:-1], self.layers[-1] - self.usual @ self.layers[:-1]
        gates = graph.op("Softplus", graph.dense(rows, -weights[:, 1:], -bias[1:]))
        costs = graph.op("MatMul", gates, np.ones((self.width, 1)))
        return graph.op("Sub", graph.dense(rows, weights[:, :1], bias[:1]), costs)


def _pairs(targets: Array, groups: Array, originals: Array, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """The better row of each pair, the worse, and what is at stake. A movie counts by the root of its size."""
    real = originals == np.arange(len(targets))
    usable = targets > targets.min() if len(np.unique(targets)) > 2 else np.full(len(targets), True)
    gains, graded = 2 ** (_DOUBLINGS * targets), np.flatnonzero(real & usable)
    drawn, stakes = [], []
    for members in by_query(queries_of(groups[graded])):
        better, worse = random.choice(graded[members], (2, _MOST_PAIRS))
        gaps = np.maximum(gains[better] - gains[worse], 0)
        drawn.append(np.array([better, worse])[:, gaps > 0])
        stakes.append(gaps[gaps > 0] * np.sqrt(len(members)))
    spoiled = np.flatnonzero(usable & (targets < targets[originals]))
    within = np.concatenate(stakes)
    known = np.full(len(spoiled), _KNOWN_PAIRS_WEIGHT / max(len(spoiled), 1))
    better, worse = np.hstack([*drawn, [originals[spoiled], spoiled]])
    return better, worse, np.concatenate([within / (within.sum() or 1), known])
