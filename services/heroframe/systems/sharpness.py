"""Is the subject crisp?"""

from heroframe.arrays import Array, sigmoid
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look


def score(sharpness: Array, look: Look, tuning: Tuning) -> float:
    # Past the point of looking sharp, more detail is only clutter.
    return float(sigmoid((sharpness[1] - tuning.sharpness.middle) / tuning.sharpness.width))
