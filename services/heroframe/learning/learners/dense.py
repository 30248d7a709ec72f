"""Dense networks that PyTorch trains under any loss. Once trained they are plain arrays."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from heroframe.arrays import Array
from heroframe.runtime.graph import Graph

# PyTorch seeds globally, and several networks may be starting at once.
SEEDING = threading.Lock()


def shuffled_batches(count: int, size: int, epochs: int) -> Iterator[Array]:
    random = np.random.default_rng(0)
    for _ in range(epochs):
        yield from np.array_split(random.permutation(count), max(round(count / size), 1))


class DenseNetwork(BaseEstimator):  # type: ignore[misc]
    def learn(
        self,
        rows: Array,
        widths: Sequence[int],
        batches: Iterable[Array],
        loss: Callable[[Any, Array], Any],
        *,
        normalise: bool = False,
        decay: float = 0,
    ) -> Self:
        """Adam at 0.001. `loss` gets the scores of a batch's rows, and the batch."""
        import torch
        from torch import nn

        torch.set_num_threads(1)
        with SEEDING:
            torch.manual_seed(0)
            dense = [nn.Linear(*sizes) for sizes in pairwise([rows.shape[1], *widths, 1])]
        # What stands before each dense layer; a batch norm only between two hidden ones.
        norms = [
            nn.BatchNorm1d(layer.in_features) if normalise and 0 < i < len(widths) else nn.Identity()
            for i, layer in enumerate(dense)
        ]
        network = nn.Sequential(*[part for pair in zip(norms, dense, strict=True) for part in (*pair, nn.ReLU())][:-1])
        inputs, optimiser = (
            torch.tensor(rows, dtype=torch.float32),
            torch.optim.AdamW(network.parameters(), 0.001, weight_decay=decay, fused=True),
        )
        for batch in batches:
            optimiser.zero_grad()
            loss(network(inputs[batch])[..., 0], batch).backward()
            optimiser.step()
        network.eval()
        with torch.no_grad():  # A trained batch norm is a scale and a shift, so it folds into the layer after it.
            starts = [layer(norm(torch.zeros(1, layer.in_features))) for norm, layer in zip(norms, dense, strict=True)]
            self.layers = [
                ((layer(norm(torch.eye(layer.in_features))) - start).numpy(), start[0].numpy())
                for norm, layer, start in zip(norms, dense, starts, strict=True)
            ]
        return self

    def predict(self, rows: Array) -> Array:
        for index, (weights, bias) in enumerate(self.layers):
            rows = (np.maximum(rows, 0) if index else rows) @ weights + bias
        return rows[:, 0]

    def graph(self, graph: Graph, rows: str) -> str:
        for index, (weights, bias) in enumerate(self.layers):
            rows = graph.dense(graph.op("Relu", rows) if index else rows, weights, bias)
        return rows
