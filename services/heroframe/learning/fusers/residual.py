"""Our own MLP: it starts as a linear blend and leaves it only as far as held-out movies agree."""

from copy import deepcopy
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

from heroframe.arrays import Array
from heroframe.learning.metrics import best_first, by_query, centred, merit, queries_of
from heroframe.learning.splits import Split, group_folds
from heroframe.runtime.graph import Graph

# In epochs, or where the set is large, in rows seen.
_PATIENCE, _PATIENCE_ROWS = 50, 1_000_000
_MOST_EPOCHS = 150
_SHRINKAGES = (0.02, 0.5, 5)
_NOISE = 0.997
_PULLS = (0, 0.25, 0.5, 0.75)


class ResidualMLP(BaseEstimator):  # type: ignore[misc]
    """The blend plus the mean of one small network per fold, each stopped early on its held-out groups."""

    def __init__(self, width: int = 24, decay: float = 0.03) -> None:
        self.width = width
        self.decay = decay

    def fit(self, rows: Array, targets: Array, groups: Array) -> Self:
        self.scaler = StandardScaler().fit(rows)
        rows = self.scaler.transform(rows)
        folds = group_folds(groups)
        self.weights = _blend(rows, targets, groups, folds)
        self.bias = float(targets.mean())
        self.networks = [self._grow(rows, targets, groups, *fold, seed) for seed, fold in enumerate(folds)]
        return self

    def _grow(self, rows: Array, targets: Array, groups: Array, seen: Array, unseen: Array, seed: int) -> MLPRegressor:
        blended, queries = rows @ self.weights + self.bias, _queries(groups, unseen)
        lesson, batch = (
            (rows[seen], centred(targets - blended, groups)[seen]),
            max(min(128, len(seen)), len(seen) // 40),
        )
        network = MLPRegressor(
            hidden_layer_sizes=(self.width,),
            alpha=self.decay,
            learning_rate_init=0.004,
            batch_size=batch,
            random_state=seed,
        )
        network.partial_fit(*lesson)
        network.coefs_[-1][:], network.intercepts_[-1][:] = 0, 0

        def judged() -> tuple[float, float]:
            scores = blended[unseen] + network.predict(rows[unseen])
            return float(np.mean([np.var((scores - targets[unseen])[part]) for part in queries])), merit(
                scores, targets[unseen], queries
            )

        best, (least, floor), since = deepcopy(network), judged(), 0
        for _ in range(_MOST_EPOCHS):
            network.partial_fit(*lesson)
            (loss, ranking), since = judged(), since + 1
            # A closer fit counts only if the held-out ranking is no worse than the blend's, but for noise.
            if loss < least and ranking >= floor * _NOISE:
                best, least, since = deepcopy(network), loss, 0
            if since == _PATIENCE or since * len(seen) > _PATIENCE_ROWS:
                break
        return best

    def predict(self, rows: Array) -> Array:
        rows = self.scaler.transform(rows)
        scores: Array = rows @ self.weights + self.bias + np.mean([net.predict(rows) for net in self.networks], axis=0)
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
        return graph.op("Add", residue, graph.dense(rows, self.weights[:, None], np.array([self.bias])))


def _queries(groups: Array, rows: Array) -> list[Array]:
    return list(by_query(queries_of(groups)[rows]))


def _blend(rows: Array, targets: Array, groups: Array, folds: list[Split]) -> Array:
    """Ridge weights, pulled toward the best single system as far as held-out groups like."""
    best = best_first(rows, targets, groups)[0]

    # Only differences within a movie decide its ranking.
    gaps, wanted = centred(rows, groups), centred(targets, groups)

    def choices(seen: Array) -> Array:
        # No system counts against an item: that would be a quirk of the training movies.
        fits = [
            Ridge(alpha=share * len(seen), positive=True).fit(gaps[seen], wanted[seen]).coef_ for share in _SHRINKAGES
        ]
        spread, alone = (gaps[seen] @ fits[0]).std(), np.eye(rows.shape[1])[best]
        fits = [weights * spread / ((gaps[seen] @ weights).std() or 1) for weights in (*fits, alone)]
        return np.array([(1 - pull) * ridge + pull * fits[-1] for ridge in fits[:-1] for pull in _PULLS])

    merits = [
        [merit(rows[unseen] @ weights, targets[unseen], _queries(groups, unseen)) for weights in choices(seen)]
        for seen, unseen in folds
    ]
    weights: Array = choices(np.arange(len(rows)))[np.mean(merits, axis=0).argmax()]
    return weights
