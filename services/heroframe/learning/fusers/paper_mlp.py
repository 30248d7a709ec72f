"""The paper's MLP: five dense ReLU layers with four batch norms between them, and one sigmoid unit."""

from typing import Any, Self

from heroframe.arrays import Array
from heroframe.learning.learners.dense import DenseNetwork, shuffled_batches
from heroframe.learning.metrics import positives
from heroframe.learning.splits import at_most

# The paper gives no widths. These are ours.
_WIDTHS = (64, 64, 32, 32, 16)
# Twice what the paper learnt from; its 200 epochs would take hours on a large set of runs.
_MOST_ROWS = 4000


class PaperMLP(DenseNetwork):
    """It predicts the sigmoid's input, which has the same order."""

    def __init__(self, epochs: int = 200) -> None:
        self.epochs = epochs

    def fit(self, rows: Array, targets: Array) -> Self:
        import torch

        chosen = at_most(_MOST_ROWS, positives(targets))
        wanted = torch.tensor(targets[chosen], dtype=torch.float32)

        def loss(scores: Any, batch: Array) -> Any:
            return torch.nn.functional.binary_cross_entropy_with_logits(scores, wanted[batch])

        return self.learn(rows[chosen], _WIDTHS, shuffled_batches(len(chosen), 64, self.epochs), loss, normalise=True)
