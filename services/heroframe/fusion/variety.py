"""Chooses good frames that differ from each other in look, in scene, in time, in who is shown and in how close."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from heroframe.arrays import Array, logit
from heroframe.runtime.tuning import Tuning
from heroframe.systems.recurring import same_character

# The list is chosen this many picks at a time, each time from more candidates.
TIER_PICKS = 10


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
    merits: Array,
    traits: Sequence[Traits],
    tuning: Tuning,
    settled: int = 0,
    *,
    scenes: Array | None = None,
    duplicate: float | None = None,
    weight: float = 1,
) -> Iterator[int]:
    """Indices in order of choice, with no near-duplicates. The first `settled` frames were chosen before.

    `scenes` is the chance that each pair is of one scene, and `weight` is how much variety counts against merit.
    """
    pictures, characters, heights, places = map(np.array, zip(*traits, strict=True))
    tuned, sizes = tuning.variety, np.log(heights + 0.01)
    duplicate = duplicate or tuned.duplicate
    # Scores crowd together near one, where a small lead means much. This keeps their scale in the middle.
    merits = logit(held := np.clip(merits, 0.01, 0.99)) / 4 + (merits - held)
    likeness, nearness, repeats, staged = np.zeros((4, len(merits)))
    for turn in range(len(merits)):
        if turn >= settled and (likeness >= duplicate).all():
            return
        alike = np.interp(likeness, (tuned.unrelated, duplicate), (0, 1))
        most = max(tuned.most_sameness_cost, 1e-9)
        sameness = most * np.tanh((tuned.nearness_cost * nearness + tuned.repeat_cost * repeats) / most)
        worth = merits - weight * (np.maximum(tuned.likeness_cost * alike**2, tuned.scene_cost * staged) + sameness)
        best = turn if turn < settled else int(np.argmax(np.where(likeness < duplicate, worth, -np.inf)))
        if turn >= settled:
            yield best
        likeness = np.maximum(likeness, pictures @ pictures[best])
        likeness[best] = np.inf
        staged = staged if scenes is None else np.maximum(staged, scenes[best])
        nearness += np.exp(-np.abs(places - places[best]) / tuned.near)
        same_size = np.exp(-(((sizes - sizes[best]) / tuned.same_size) ** 2))
        repeats += same_character(characters, characters[best], tuning) * (1 + same_size)
