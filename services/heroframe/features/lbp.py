"""Uniform local binary patterns (Ojala et al.), at three radii."""

import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View


def describe(view: View) -> Array:
    from skimage.feature import local_binary_pattern

    grey = view.square(160)
    codes = {points: local_binary_pattern(grey, points, points / 8, "uniform").astype(int) for points in (8, 16, 24)}
    return np.concatenate(
        [np.bincount(code.ravel(), minlength=points + 2) / grey.size for points, code in codes.items()]
    )
