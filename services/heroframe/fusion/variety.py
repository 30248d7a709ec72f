"""Chooses good frames that differ from each other in look, in time, in who is shown and in how close."""

from collections.abc import Sequence

import numpy as np

from heroframe.arrays import Array, FeatureSet
from heroframe.features.faces import by_prominence
from heroframe.systems.recurring import same_character

# Cosines of DINOv2 embeddings: above the first, two frames are one picture; below the second, unrelated.
DUPLICATE, _UNRELATED = 0.82, 0.45
_LIKENESS_COST = 0.25
_NEARNESS_COST = 0.05
# For each earlier pick of the same character; twice that at the same size.
_REPEAT_COST = 0.035


def choose(merits: Array, described: Sequence[FeatureSet], places: Array, count: int) -> list[int]:
    """Up to `count` indices, in order of choice, with no near-duplicates. `places` run from 0 to 1."""
    embeddings = np.array([features["dino"] for features in described])
    characters = np.array([features.get("character", np.zeros(1)) for features in described])
    sizes = np.log([_face_height(features) for features in described])
    likeness, nearness, repeats = np.zeros((3, len(merits)))
    chosen: list[int] = []
    while len(chosen) < count and (likeness < DUPLICATE).any():
        alike = np.clip((likeness - _UNRELATED) / (DUPLICATE - _UNRELATED), 0, 1)
        worth = merits - _LIKENESS_COST * alike**2 - _NEARNESS_COST * nearness - _REPEAT_COST * repeats
        best = int(np.argmax(np.where(likeness < DUPLICATE, worth, -np.inf)))
        chosen.append(best)
        likeness = np.maximum(likeness, embeddings @ embeddings[best])
        likeness[best] = 1
        nearness += np.exp(-np.abs(places - places[best]) / 0.06)
        repeats += same_character(characters, characters[best]) * (1 + np.exp(-(((sizes - sizes[best]) / 0.4) ** 2)))
    return chosen


def _face_height(features: FeatureSet) -> float:
    _, _, top, _, bottom = by_prominence(features.get("faces", np.zeros((1, 5))))[0]
    return float(bottom - top) + 0.01
