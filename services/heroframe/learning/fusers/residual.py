"""Our own MLP: it starts as a linear blend and leaves it only as far as held-out movies agree."""

from copy import deepcopy
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

from heroframe.arrays import Array
from heroframe.learning.splits import group_folds
from heroframe.runtime.graph import Graph

_PATIENCE = 12
_MOST_EPOCHS = 150


class ResidualMLP(BaseEstimator):  # type: ignore[misc]
    """The blend plus the mean of one small network per fold, each stopped early on its held-out groups."""

    def __init__(self, width: int = 24, decay: float = 0.3) -> None:
        self.width = width
        self.decay = decay

    def fit(self, rows: Array, targets: Array, groups: Array) -> Self:
        self.scaler = StandardScaler().fit(rows)
        rows = self.scaler.transform(rows)
        # No system counts against a frame: that would be a quirk of the training films.
        self.blend = Ridge(alpha=0.02 * len(rows), positive=True).fit(rows, targets)
        residues = targets - self.blend.predict(rows)
        self.networks = [
            self._grow(rows, residues, train, held, seed) for seed, (train, held) in enumerate(group_folds(groups))
        ]
        return self

    def _grow(self, rows: Array, residues: Array, train: Array, held: Array, seed: int) -> MLPRegressor:
        network = MLPRegressor(
            hidden_layer_sizes=(self.width,),
            alpha=self.decay,
            learning_rate_init=0.004,
            batch_size=max(min(128, len(train)), len(train) // 40),
            random_state=seed,
        )
        network.partial_fit(rows[train], residues[train])
        network.coefs_[-1][:], network.intercepts_[-1][:] = 0, 0
        best, least, since = deepcopy(network), np.mean(residues[held] ** 2), 0
        for _ in range(_MOST_EPOCHS):
            network.partial_fit(rows[train], residues[train])
            loss, since = np.mean((network.predict(rows[held]) - residues[held]) ** 2), since + 1
            if loss < least:
                best, least, since = deepcopy(network), loss, 0
            if since == _PATIENCE:
                break
        return best

    def predict(self, rows: Array) -> Array:
        rows = self.scaler.transform(rows)
        scores: Array = self.blend.predict(rows) + np.mean([network.predict(rows) for network in self.networks], axis=0)
        return scores

    def graph(self, graph: Graph, rows: str) -> str:
        rows = graph.op("Div", graph.op("Sub", rows, self.scaler.mean_), self.scaler.scale_)
        nets = self.networks
        hidden = graph.dense(rows, np.hstack([n.coefs_[0] for n in nets]), np.hstack([n.intercepts_[0] for n in nets]))
        weights, bias = (
            np.vstack([n.coefs_[1] for n in nets]) / len(nets),
            np.mean([n.intercepts_[1] for n in nets], axis=0),
        )
        residue = graph.dense(graph.op("Relu", hidden), weights, bias)
        return graph.op("Add", residue, graph.dense(rows, self.blend.coef_[:, None], np.array([self.blend.intercept_])))
