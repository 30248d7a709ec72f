"""The adaptive square design (Constantin et al., section 3.2): which pairs to compare in each round."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

Pair = tuple[int, int]


def pairs_for(ranked: Sequence[int]) -> list[Pair]:
    """Items lie on a spiral in order of rank, so that near ranks share a row or a column; those are compared."""
    side = math.isqrt(len(ranked) - 1) + 1
    cells, spiral = np.arange(side * side).reshape(side, side), list[int]()
    while cells.size:
        spiral += cells[0].tolist()
        cells = np.rot90(cells[1:])
    place = {item: divmod(cell, side) for item, cell in zip(ranked, spiral, strict=False)}
    return [
        (a, b) for a, b in combinations(sorted(place), 2) if place[a][0] == place[b][0] or place[a][1] == place[b][1]
    ]
