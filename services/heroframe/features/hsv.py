"""A joint histogram of hue, saturation and value, in 8×4×4 bins."""

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View


def describe(view: View) -> Array:
    hsv = cv2.cvtColor(view.picture, cv2.COLOR_RGB2HSV)
    counts = cv2.calcHist([hsv], [0, 1, 2], None, [8, 4, 4], [0, 180, 0, 256, 0, 256]).ravel()
    return np.divide(counts, counts.sum())  # type: ignore[no-any-return]
