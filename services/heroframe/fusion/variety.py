"""Chooses good frames that differ from each other in look and in time."""

import numpy as np

from heroframe.arrays import Array

# Cosines of DINOv2 embeddings: above the first, two frames are one picture; below the second, unrelated.
DUPLICATE, _UNRELATED = 0.82, 0.45
_LIKENESS_COST = 0.22
_NEARNESS_COST = 0.08


def choose(merits: Array, embeddings: Array, places: Array, count: int) -> list[int]:
    """Up to `count` indices, in order of choice, with no near-duplicates. `places` run from 0 to 1."""
    likeness, nearness = np.zeros(len(merits)), np.zeros(len(merits))
    chosen: list[int] = []
    while len(chosen) < count and (likeness < DUPLICATE).any():
        alike = np.clip((likeness - _UNRELATED) / (DUPLICATE - _UNRELATED), 0, 1)
        worth = merits - _LIKENESS_COST * alike**2 - _NEARNESS_COST * nearness
        best = int(np.argmax(np.where(likeness < DUPLICATE, worth, -np.inf)))
        chosen.append(best)
        likeness = np.maximum(likeness, embeddings @ embeddings[best])
        likeness[best] = 1
        nearness += np.exp(-np.abs(places - places[best]) / 0.06)
    return chosen
