"""Whether two frames are of one scene, though perhaps from two angles."""

from collections.abc import Sequence

import numpy as np

from heroframe.arrays import Array, FeatureSet
from heroframe.runtime.bundle import Bundle

FEATURES = ("setting", "dino")


def pair_rows(times: Array, described: Sequence[FeatureSet]) -> Array:
    """For each pair: how far apart in time they are, and how alike in colour and in content."""
    vectors = (np.array([features[name] for features in described]) for name in FEATURES)
    return np.dstack([np.log1p(np.abs(times - times[:, None])), *(rows @ rows.T for rows in vectors)])


def same_scene(times: Array, described: Sequence[FeatureSet], bundle: Bundle) -> Array:
    """The chance for each pair."""
    rows = pair_rows(times, described)
    return bundle.probe("same_scene", rows.reshape(-1, rows.shape[2]))[:, -1].reshape(rows.shape[:2])
