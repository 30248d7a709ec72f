"""Is the subject crisp?"""

from heroframe.arrays import Array
from heroframe.runtime.bundle import sigmoid
from heroframe.v1.stages_pb2 import Look


def score(sharpness: Array, look: Look) -> float:
    whole, crispest = sharpness
    return float(sigmoid((0.3 * whole + 0.7 * crispest - 0.5) / 0.12))
