"""Fine upright strokes. Those that stay put through a whole movie are a watermark."""

import cv2
import numpy as np

from heroframe.arrays import Array


def measure(grey: Array) -> Array:
    """For each of 320×126 pixels: 2 where it is lighter than its row's neighbours, 0 where darker, else 1."""
    small = cv2.resize(grey, (320, 126), interpolation=cv2.INTER_AREA).astype(np.float32)
    relief = small - cv2.blur(small, (5, 1))
    return (1 + (relief > 2).astype(np.int8) - (relief < -2)).astype(np.uint8)
