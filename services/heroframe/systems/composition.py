"""Is there one subject that stands out, somewhere between the thirds?"""

import math

from heroframe.arrays import Array
from heroframe.v1.stages_pb2 import Look


def score(composition: Array, look: Look) -> float:
    x, y, spread, prominence = composition
    astray = math.hypot(max(abs(x - 0.5) - 1 / 6, 0), max(abs(y - 0.5) - 1 / 6, 0))
    return float(min(prominence / 0.75, 1) * math.exp(-((astray / 0.15) ** 2)) * min(0.26 / max(spread, 0.01), 1))
