"""How light is spread over a picture."""

from typing import NamedTuple

import cv2
import numpy as np

from heroframe.arrays import Array


class Tone(NamedTuple):
    """Levels and shares, from 0 to 1."""

    mean: float
    contrast: float
    shadow: float
    highlight: float
    black_share: float
    white_share: float

    @property
    def blank(self) -> bool:
        return self.contrast < 0.012


def measure(grey: Array) -> Array:
    below = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()) / grey.size
    mean, deviation = (float(value[0, 0]) / 255 for value in cv2.meanStdDev(grey))
    shadow, highlight = np.searchsorted(below, [0.03, 0.97]) / 255
    return np.array(Tone(mean, deviation, shadow, highlight, below[16], 1 - below[244]), np.float32)
