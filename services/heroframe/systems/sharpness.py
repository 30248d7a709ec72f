"""Is the subject crisp?"""

from heroframe.arrays import Array, sigmoid
from heroframe.v1.stages_pb2 import Look


def score(sharpness: Array, look: Look) -> float:
    # Past the point of looking sharp, more detail is only clutter.
    return float(sigmoid((sharpness[1] - 0.42) / 0.08))
