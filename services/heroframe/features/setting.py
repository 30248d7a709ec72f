"""Where a picture is set and how it is lit, which stay the same when the camera moves to another angle."""

import cv2
import numpy as np

from heroframe.arrays import Array, unit
from heroframe.features.view import View

_BINS = (6, 12, 12)


def describe(view: View) -> Array:
    """A unit vector: the roots of the shares of its colours, so that a dot product is their overlap."""
    lab = cv2.cvtColor(view.square(64, grey=False), cv2.COLOR_RGB2Lab).reshape(-1, 3)
    # Most of a film's colours lie close to grey.
    spread = np.column_stack([np.sqrt(lab[:, 0] / 256), 0.5 + np.tanh((lab[:, 1:] - 127.5) / 20) / 2])
    return unit(np.sqrt(np.histogramdd(spread, _BINS, [(0, 1)] * 3)[0].ravel()))
