"""Learners of order within a movie: RankSVM, RankNet, ListNet and RankBoost."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.svm import LinearSVC

from heroframe.arrays import Array
from heroframe.errors import invalid
from heroframe.learning.learners.dense import DenseNetwork, shuffled_batches
from heroframe.learning.learners.linear import Linear
from heroframe.learning.metrics import by_query, queries_of
from heroframe.runtime.graph import Graph

_MOST_PAIRS = 8000
_LONGEST_LIST = 128


def ordered_pairs(targets: Array, groups: Array) -> Array:
    """A sample of rows (better, worse), each pair from one movie."""
    random, found = np.random.default_rng(0), []
    for rows in by_query(queries_of(groups)):
        pairs = np.unique(random.choice(rows, (40 * len(rows), 2)), axis=0)
        found.append(pairs[targets[pairs[:, 0]] > targets[pairs[:, 1]]])
    if not sum(map(len, found)):
        raise invalid("no movie has two items with different labels, so there is no order to learn")
    return random.permutation(np.concatenate(found))[:_MOST_PAIRS]


class RankSVM(Linear):
    def __init__(self, C: float = 0.0003) -> None:
        self.C = C

    def fit(self, rows: Array, targets: Array, groups: Array) -> Self:
        better, worse = np.resize(pairs := ordered_pairs(targets, groups), (max(len(pairs), 2), 2)).T
        signs = np.resize([1, -1], len(better))
        model = LinearSVC(C=self.C, fit_intercept=False, random_state=0).fit(
            (rows[better] - rows[worse]) * signs[:, None], signs
        )
        self.weights = model.coef_[0]
        return self


class RankNet(DenseNetwork):
    def __init__(self, width: int = 32, epochs: int = 4) -> None:
        self.width = width
        self.epochs = epochs

    def fit(self, rows: Array, targets: Array, groups: Array) -> Self:
        from torch.nn.functional import softplus

        pairs = ordered_pairs(targets, groups)
        batches = (pairs[batch] for batch in shuffled_batches(len(pairs), min(128, len(pairs) // 30 + 1), self.epochs))
        return self.learn(
            rows, [self.width], batches, lambda scores, _: softplus(scores[:, 1] - scores[:, 0]).mean(), decay=1
        )


class ListNet(DenseNetwork):
    def __init__(self, width: int = 32, steps: int = 250) -> None:
        self.width = width
        self.steps = steps

    def fit(self, rows: Array, targets: Array, groups: Array) -> Self:
        import torch

        random, lists = np.random.default_rng(0), list(by_query(queries_of(groups)))
        wanted = torch.tensor(3 * targets, dtype=torch.float32)

        def loss(scores: Any, batch: Array) -> Any:
            """Cross-entropy between the chances that each item comes first."""
            return -(wanted[batch].softmax(0) * scores.log_softmax(0)).sum()

        batches = (random.permutation(lists[random.integers(len(lists))])[:_LONGEST_LIST] for _ in range(self.steps))
        return self.learn(rows, [self.width], batches, loss, decay=1)


class RankBoost(BaseEstimator):  # type: ignore[misc]
    """Freund et al.'s: a weighted vote of thresholds, each chosen for the pairs still out of order."""

    def __init__(self, rounds: int = 150) -> None:
        self.rounds = rounds

    def fit(self, rows: Array, targets: Array, groups: Array) -> Self:
        better, worse = ordered_pairs(targets, groups).T
        self.columns = np.tile(np.arange(rows.shape[1]), 5)
        self.thresholds = np.quantile(rows, np.linspace(0.1, 0.9, 5), axis=0).ravel() + 1e-4
        votes = (rows[:, self.columns] > self.thresholds).astype(np.float32)
        say, weights = np.zeros(len(self.columns)), np.full(len(better), 1 / len(better))
        for _ in range(self.rounds):
            pull = np.bincount(better, weights, len(rows)) - np.bincount(worse, weights, len(rows))
            edges = pull.astype(np.float32) @ votes
            best = np.abs(edges).argmax()
            say[best] += (step := np.arctanh(np.clip(edges[best], -0.99, 0.99)))
            weights *= np.exp(step * (votes[worse, best] - votes[better, best]))
            weights /= weights.sum()
        used = np.argsort(-np.abs(say))[: self.rounds]
        self.columns, self.thresholds, self.say = self.columns[used], self.thresholds[used], say[used]
        return self

    def predict(self, rows: Array) -> Array:
        return (rows[:, self.columns] > self.thresholds) @ self.say  # type: ignore[no-any-return]

    def graph(self, graph: Graph, rows: str) -> str:
        above = graph.op("Greater", graph.op("Gather", rows, self.columns.astype(np.int64), axis=1), self.thresholds)
        return graph.op("MatMul", graph.op("Where", above, np.ones(1), np.zeros(1)), self.say[:, None])
