"""Is there a whole face, large enough to read in a thumbnail?"""

import numpy as np

from heroframe.arrays import Array
from heroframe.features.portraits import Portrait
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look


def score(portraits: Array, look: Look, tuning: Tuning) -> float:
    return max(_readable(Portrait(*row), tuning) for row in portraits)


def _readable(face: Portrait, tuning: Tuning) -> float:
    whole, hidden = np.interp(face.whole, (tuning.faces.cut_off, 1), (0, 1)), 1 - face.open - face.closed
    return float(face.weight(tuning) * whole * (1 - tuning.faces.hidden_cost * hidden))
