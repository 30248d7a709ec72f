"""Is there one subject that stands out, somewhere between the thirds?"""

import math

from heroframe.arrays import Array
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look


def score(composition: Array, look: Look, tuning: Tuning) -> float:
    x, y, spread, prominence = composition
    astray = math.hypot(max(abs(x - 0.5) - 1 / 6, 0), max(abs(y - 0.5) - 1 / 6, 0))
    tuned = tuning.composition
    placed = math.exp(-((astray / tuned.astray) ** 2))
    return float(min(prominence / tuned.prominent, 1) * placed * tuned.compact / max(spread, tuned.compact))
