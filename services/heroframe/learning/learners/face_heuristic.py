"""The benchmark's rule of thumb: the more of the picture is faces, the more interesting it is."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from heroframe.arrays import Array
from heroframe.features.faces import MOST
from heroframe.runtime.graph import Graph

# From six rows of (confidence, left, top, right, bottom): the confidences, the widths and the heights.
_PARTS = [
    np.kron(np.eye(MOST), np.array(mix, float)[:, None])
    for mix in ((1, 0, 0, 0, 0), (0, -1, 0, 1, 0), (0, 0, -1, 0, 1))
]


class FaceHeuristic(BaseEstimator):  # type: ignore[misc]
    """It reads the descriptor `faces`, and learns nothing."""

    takes_raw_rows = True

    def fit(self, rows: Array, targets: Array) -> Self:
        return self

    def predict(self, rows: Array) -> Array:
        return np.prod([rows @ part for part in _PARTS], axis=0).sum(axis=1)  # type: ignore[no-any-return]

    def graph(self, graph: Graph, rows: str) -> str:
        confidence, width, height = (graph.op("MatMul", rows, part) for part in _PARTS)
        return graph.op("MatMul", graph.op("Mul", confidence, graph.op("Mul", width, height)), np.ones((MOST, 1)))
