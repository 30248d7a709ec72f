"""The score from which a system's praise can be trusted."""

import numpy as np

from heroframe.arrays import Array

# Picks are promised 95%, and a bar does a little worse on frames that it was not set on.
_PRECISION = 0.97
_FEWEST = 4


def bar_for(scores: Array, true: Array) -> float | None:
    """The lowest score from which nearly all rows are true ones, if there is any such score."""
    order = np.argsort(-scores, kind="stable")
    ranked, counts = scores[order], np.arange(1, len(scores) + 1)
    precise = (np.cumsum(true[order]) >= _PRECISION * counts) & (counts >= _FEWEST) & true[order]
    # Rows of one score pass or fail together.
    precise &= np.append(np.diff(ranked) < 0, True)
    return float(ranked[precise][-1]) if precise.any() else None
