"""Graded relevance (Redi and Merialdo): grade one concept's positives, and learn a layer of SVMs for each grade."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.optimize import nnls
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.model_selection import StratifiedKFold

from heroframe.arrays import Array, sigmoid
from heroframe.errors import invalid
from heroframe.learning.export import calibrate
from heroframe.learning.learners.kernels import KernelMachine
from heroframe.learning.metrics import positives
from heroframe.runtime.graph import Graph

_FOLDS = 3


def thresholds_for(scores: Array, levels: int, method: str) -> Array:
    """Where the positives' scores are cut into `levels` grades."""
    steps = np.arange(1, levels) / levels
    if method == "equal":
        return np.quantile(scores, steps)
    if method == "thirds":
        return steps * scores.max()  # type: ignore[no-any-return]
    if method == "variance":  # The paper's choice by eye, of least variance within each grade.
        clusters = KMeans(min(levels, len(np.unique(scores))), n_init=5, random_state=0).fit(scores[:, None])
        centres = np.sort(clusters.cluster_centers_[:, 0])
        return (centres[1:] + centres[:-1]) / 2  # type: ignore[no-any-return]
    raise invalid(f"thresholds is {method!r}; use equal, variance or thirds")


@dataclass(frozen=True)
class _Layer:
    """One SVM on one feature, with Platt's scaling."""

    columns: slice
    machine: KernelMachine
    platt: tuple[float, float]
    # Each training row's probability, from an SVM that did not see it.
    held_out: Array

    def predict(self, rows: Array) -> Array:
        return sigmoid(self.platt[0] * self.machine.predict(rows[:, self.columns]) + self.platt[1])  # type: ignore[no-any-return]


class GradedSVM(BaseEstimator):  # type: ignore[misc]
    """`blocks` are the features' widths. `grades` counts the irrelevant one, so 2 is the binary baseline."""

    def __init__(
        self, blocks: Sequence[int] = (), grades: int = 4, thresholds: str = "equal", kernel: str = "poly"
    ) -> None:
        self.blocks = blocks
        self.grades = grades
        self.thresholds = thresholds
        self.kernel = kernel

    def fit(self, rows: Array, targets: Array) -> Self:
        relevant = positives(targets)
        if min(relevant.sum(), (~relevant).sum()) < _FOLDS:
            raise invalid(f"graded relevance needs {_FOLDS} positives and {_FOLDS} negatives of a concept")
        features = [slice(*ends) for ends in pairwise(np.cumsum([0, *(self.blocks or [rows.shape[1]])]))]
        stacks = [[self._layer(rows, columns, relevant, relevant)] for columns in features]
        self.membership = np.mean([stack[0].held_out for stack in stacks], axis=0)
        cuts = thresholds_for(self.membership[relevant], self.grades - 1, self.thresholds)
        self.given = relevant * (1 + np.digitize(self.membership, cuts))
        for grade in np.unique(self.given[self.given > 1]):
            if (self.given >= grade).sum() >= _FOLDS:
                for stack, columns in zip(stacks, features, strict=True):
                    stack.append(self._layer(rows, columns, self.given >= grade, relevant))
        # The layers' weights are the concept's own; then features are fused linearly.
        by_layer = np.array([[layer.held_out for layer in stack] for stack in stacks])
        self.layer_weights = _blend(by_layer.mean(axis=0), relevant)
        feature_weights = _blend(self.layer_weights @ by_layer, relevant)
        weights = np.outer(feature_weights, self.layer_weights).ravel()
        layers = [layer for stack in stacks for layer in stack]
        self.parts = [(layer, float(weight)) for layer, weight in zip(layers, weights, strict=True) if weight]
        return self

    def _layer(self, rows: Array, columns: slice, wanted: Array, relevant: Array) -> _Layer:
        """Learns `wanted` against the irrelevant; weaker positives are left out."""
        rows, used, held_out = rows[:, columns], wanted | ~relevant, np.zeros(len(rows))
        for seen, unseen in StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(rows, wanted):
            seen = seen[used[seen]]
            held_out[unseen] = KernelMachine(self.kernel).fit(rows[seen], wanted[seen] * 1.0).predict(rows[unseen])
        # Scaled against all the labels, so that every layer speaks of the same concept.
        slope, offset = calibrate(held_out, relevant * 1.0)
        machine = KernelMachine(self.kernel).fit(rows[used], wanted[used] * 1.0)
        return _Layer(columns, machine, (slope, offset), sigmoid(slope * held_out + offset))

    def predict(self, rows: Array) -> Array:
        return np.sum([weight * layer.predict(rows) for layer, weight in self.parts], axis=0)  # type: ignore[no-any-return]

    def graph(self, graph: Graph, rows: str) -> str:
        terms = []
        for layer, weight in self.parts:
            block = graph.op(
                "Slice", rows, *(np.array([end], np.int64) for end in (layer.columns.start, layer.columns.stop, 1))
            )
            logit = graph.dense(
                layer.machine.graph(graph, block), np.array([[layer.platt[0]]]), np.array([layer.platt[1]])
            )
            terms.append(graph.op("Mul", graph.op("Sigmoid", logit), np.array(weight)))
        return graph.op("Sum", *terms)


def _blend(opinions: Array, relevant: Array) -> Array:
    """Weights that sum to one, half way between the best fit and equality, which small sets need."""
    fit = nnls((opinions - opinions.mean(axis=1, keepdims=True)).T, relevant - relevant.mean())[0] + 1e-9
    return (fit / fit.sum() + 1 / len(fit)) / 2  # type: ignore[no-any-return]
