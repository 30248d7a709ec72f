"""Is the picture free of a main face that is out of focus?"""

from heroframe.arrays import Array
from heroframe.features.portraits import Portrait
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look


def score(portraits: Array, look: Look, tuning: Tuning) -> float:
    face = Portrait(*portraits[0])
    return 1 - face.weight(tuning) * (1 - face.focus)
