"""What comes before a learner: standard scores, PCA, and upsampling of the rarer class."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import PCA
from sklearn.utils import resample

from heroframe.arrays import Array
from heroframe.learning.export import Estimator, fitted
from heroframe.learning.metrics import positives
from heroframe.runtime.graph import Graph


class Prepared(BaseEstimator):  # type: ignore[misc]
    """`blocks` are the widths of the features that lie side by side in a row."""

    def __init__(
        self,
        learner: Estimator,
        blocks: Sequence[int],
        pca: int | None = None,
        upsample: bool = False,
        standardise: bool = True,
    ) -> None:
        self.learner = learner
        self.blocks = blocks
        self.pca = pca
        self.upsample = upsample
        self.standardise = standardise

    def fit(self, rows: Array, targets: Array, groups: Array) -> Self:
        deviations = np.split(rows.std(axis=0), np.cumsum(self.blocks)[:-1])
        # A value that hardly varies is not blown up: a rare histogram bin would drown the rest.
        self.centre, self.scale = (
            rows.mean(axis=0),
            np.concatenate([1 / (d + 0.25 * d.mean() + 1e-9) for d in deviations]),
        )
        if not self.standardise:
            self.scale = np.ones_like(self.scale)
        self.axes = None
        if self.pca and self.pca < min(rows.shape):
            self.axes = PCA(self.pca, random_state=0).fit(self.transform(rows)).components_.T
        chosen = np.arange(len(rows))
        if self.upsample:
            rare, common = sorted((chosen[positives(targets)], chosen[~positives(targets)]), key=len)
            chosen = np.concatenate(
                [common, rare, resample(rare, n_samples=len(common) - len(rare) or 1, random_state=0)]
            )
        self.inner = fitted(clone(self.learner), self.transform(rows)[chosen], targets[chosen], groups[chosen])
        return self

    def transform(self, rows: Array) -> Array:
        standard: Array = (rows - self.centre) * self.scale
        return standard if self.axes is None else standard @ self.axes

    def front(self, graph: Graph, rows: str) -> str:
        standard = graph.op("Mul", graph.op("Sub", rows, self.centre), self.scale)
        return standard if self.axes is None else graph.op("MatMul", standard, self.axes)
