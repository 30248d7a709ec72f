"""Is there a whole face, large enough to read in a thumbnail?"""

import numpy as np

from heroframe.arrays import Array
from heroframe.v1.stages_pb2 import Look


def score(faces: Array, look: Look) -> float:
    confidence, left, top, right, bottom = faces.T[:5]
    readable = np.minimum(np.sqrt((right - left) * (bottom - top)) / 0.22, 1)
    cut_off = np.minimum.reduce([left, top, 1 - right, 1 - bottom]) <= 0
    return float(np.max(confidence * readable * np.where(cut_off, 0.7, 1)))
