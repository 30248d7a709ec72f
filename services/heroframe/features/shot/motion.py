"""A histogram of optical flow."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.media.shots import Glimpse

# In picture widths a second. Below the first, a pixel stands still.
_SPEEDS = (0.02, 0.1, 0.4)
_MOST_PAIRS = 24


def describe(glimpses: Sequence[Glimpse]) -> Array:
    """The share of pixels at rest; then, for three speeds, the share moving eight ways, clockwise from right."""
    pairs = list(pairwise(glimpses))
    counts = np.zeros(1 + 8 * len(_SPEEDS))
    counts[0] = not pairs
    for earlier, later in pairs[:: -(-len(pairs) // _MOST_PAIRS) or 1]:
        flow = cv2.calcOpticalFlowFarneback(earlier.grey, later.grey, np.empty(0), 0.5, 2, 11, 2, 5, 1.1, 0)
        dx, dy = flow.reshape(-1, 2).T / earlier.grey.shape[1] / (later.time_seconds - earlier.time_seconds)
        speed, way = np.digitize(np.hypot(dx, dy), _SPEEDS), np.rint(np.arctan2(dy, dx) / (np.pi / 4)).astype(int) % 8
        counts += np.bincount(np.where(speed, 8 * speed - 7 + way, 0), minlength=len(counts))
    return counts / counts.sum()  # type: ignore[no-any-return]
