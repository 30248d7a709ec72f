"""Dense SIFT, counted as 300 visual words in a spatial pyramid (Lazebnik et al.)."""

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View

WORDS = 300
_GRID, _STEP = 16, 10


def local_descriptors(view: View) -> Array:
    """One for each point of a 16×16 grid, row by row."""
    points = [cv2.KeyPoint((x + 0.5) * _STEP, (y + 0.5) * _STEP, 3, 0) for y in range(_GRID) for x in range(_GRID)]
    found: Array = cv2.SIFT.create().compute(view.square(_GRID * _STEP), points)[1]
    return found / 512


def describe(view: View) -> Array:
    """The whole picture's histogram, then each quarter's."""
    words = view.bundle.probe("sift", local_descriptors(view)).argmax(axis=1).reshape(2, _GRID // 2, 2, _GRID // 2)
    quarters = [np.bincount(words[row, :, column].ravel(), minlength=WORDS) for row in (0, 1) for column in (0, 1)]
    return np.concatenate([np.sum(quarters, axis=0), *quarters]) / (2 * _GRID**2)
