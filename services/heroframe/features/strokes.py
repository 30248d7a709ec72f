"""Fine upright strokes. Those that stay put through a whole movie are a watermark."""

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View


def describe(view: View) -> Array:
    """For each of 320×126 pixels: 2 where it is lighter than its row's neighbours, 0 where darker, else 1."""
    grey = cv2.resize(view.grey(), (320, 126), interpolation=cv2.INTER_AREA).astype(np.float32)
    relief = grey - cv2.blur(grey, (5, 1))
    return (1 + (relief > 2).astype(np.int8) - (relief < -2)).astype(np.uint8)
