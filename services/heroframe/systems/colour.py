"""Is the picture colourful?"""

import math

from heroframe.arrays import Array
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look


def score(colour: Array, look: Look, tuning: Tuning) -> float:
    return 1 - math.exp(-colour[0] / tuning.colour.scale)
