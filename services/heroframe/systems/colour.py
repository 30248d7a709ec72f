"""Is the picture colourful?"""

import math

from heroframe.arrays import Array
from heroframe.v1.stages_pb2 import Look


def score(colour: Array, look: Look) -> float:
    return 1 - math.exp(-colour[0] / 0.16)
