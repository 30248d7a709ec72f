"""Where text is laid over a picture."""

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View

# Columns and rows, the same for every picture so that a movie's maps compare.
MAP_SIZE = (16, 9)


def describe(view: View) -> Array:
    """For each cell, the chance that it holds overlaid text."""
    chance = view.bundle.probe("text", view.patches())[:, -1].reshape(view.grid)
    return cv2.resize(chance.astype(np.float32), MAP_SIZE, interpolation=cv2.INTER_NEAREST_EXACT)
