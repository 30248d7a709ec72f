"""Chooses good frames that differ from each other in look, in time, in who is shown and in how close."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from heroframe.arrays import Array, logit
from heroframe.systems.recurring import same_character

# Cosines of DINOv2 embeddings: above the first, two frames are one picture; below the second, unrelated.
DUPLICATE, _UNRELATED = 0.82, 0.45
# The list is chosen this many picks at a time, each time from more candidates.
TIER_PICKS = 10
_LIKENESS_COST = 0.25
_NEARNESS_COST = 0.05
# For each earlier pick of the same character; twice that at the same size.
_REPEAT_COST = 0.045
# Those two add up to no more than this, or the lead's fifth strong frame would lose to a weak one.
_MOST_SAMENESS_COST = 0.09


class Traits(NamedTuple):
    """What sets one frame apart from another."""

    # Unit vectors: of the whole picture, and of its main character, or zeros without one.
    picture: Array
    character: Array
    # As a share of the picture's height.
    face_height: float
    # From 0 at the window's start to 1 at its end.
    place: float


def choose(
    merits: Array, traits: Sequence[Traits], settled: int = 0, duplicate: float = DUPLICATE, weight: float = 1
) -> Iterator[int]:
    """Indices in order of choice, with no near-duplicates. The first `settled` frames were chosen before.

    `weight` is how much variety counts against merit.
    """
    pictures, characters, heights, places = map(np.array, zip(*traits, strict=True))
    sizes = np.log(heights + 0.01)
    # Scores crowd together near one, where a small lead means much. This keeps their scale in the middle.
    merits = logit(held := np.clip(merits, 0.01, 0.99)) / 4 + (merits - held)
    likeness, nearness, repeats = np.zeros((3, len(merits)))
    for turn in range(len(merits)):
        if turn >= settled and (likeness >= duplicate).all():
            return
        alike = np.clip((likeness - _UNRELATED) / (duplicate - _UNRELATED), 0, 1)
        sameness = np.tanh((_NEARNESS_COST * nearness + _REPEAT_COST * repeats) / _MOST_SAMENESS_COST)
        worth = merits - weight * (_LIKENESS_COST * alike**2 + _MOST_SAMENESS_COST * sameness)
        best = turn if turn < settled else int(np.argmax(np.where(likeness < duplicate, worth, -np.inf)))
        if turn >= settled:
            yield best
        likeness = np.maximum(likeness, pictures @ pictures[best])
        likeness[best] = 1
        nearness += np.exp(-np.abs(places - places[best]) / 0.06)
        repeats += same_character(characters, characters[best]) * (1 + np.exp(-(((sizes - sizes[best]) / 0.4) ** 2)))
