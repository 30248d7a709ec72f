"""Support vector machines. Each gives its decision value, and can be part of a larger graph."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, SVR

from heroframe.arrays import Array
from heroframe.learning.metrics import positives
from heroframe.runtime.graph import Graph


class KernelMachine(BaseEstimator):  # type: ignore[misc]
    """`kernel` is "linear", "poly" or "rbf". `gamma` is relative to the rows' total variance."""

    def __init__(
        self, kernel: str = "rbf", regress: bool = False, C: float = 1.0, gamma: float = 0.5, degree: int = 2
    ) -> None:
        self.kernel = kernel
        self.regress = regress
        self.C = C
        self.gamma = gamma
        self.degree = degree

    def fit(self, rows: Array, targets: Array) -> Self:
        self.reach = self.gamma / (float(rows.var(axis=0).sum()) or 1)
        # BLAS works the kernel out far faster than libsvm does.
        machine = (
            SVR(kernel="precomputed", C=self.C, epsilon=0.03)
            if self.regress
            else SVC(kernel="precomputed", C=self.C, class_weight="balanced")
        )
        machine.fit(self._likeness(rows, rows), targets if self.regress else positives(targets))
        self.vectors, self.weights, self.bias = rows[machine.support_], machine.dual_coef_[0], machine.intercept_
        return self

    def _likeness(self, rows: Array, others: Array) -> Array:
        degree = self.degree if self.kernel == "poly" else 1
        kind = "rbf" if self.kernel == "rbf" else "poly"
        likeness: Array = pairwise_kernels(
            rows, others, kind, filter_params=True, gamma=self.reach, degree=degree, coef0=1
        )
        return likeness

    def predict(self, rows: Array) -> Array:
        return self._likeness(rows, self.vectors) @ self.weights + self.bias  # type: ignore[no-any-return]

    def graph(self, graph: Graph, rows: str) -> str:
        scaled = self.reach * self.vectors.T
        if self.kernel == "linear":
            return graph.dense(rows, scaled @ self.weights[:, None], self.bias + self.weights.sum())
        if self.kernel == "poly":
            likeness = graph.op("Pow", graph.dense(rows, scaled, np.ones(1)), np.array(float(self.degree)))
        else:
            own = graph.op("Mul", graph.op("ReduceSumSquare", rows, axes=[1]), np.array(self.reach))
            likeness = graph.op(
                "Exp", graph.op("Sub", graph.dense(rows, 2 * scaled, -(scaled * self.vectors.T).sum(axis=0)), own)
            )
        return graph.dense(likeness, self.weights[:, None], self.bias)
