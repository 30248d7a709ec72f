"""Is the picture free of closed eyes, in its main face and in the one beside that?"""

from heroframe.arrays import Array
from heroframe.features.portraits import Portrait
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look


def score(portraits: Array, look: Look, tuning: Tuning) -> float:
    first, second = (face.weight(tuning) * face.closed for face in (Portrait(*row) for row in portraits[:2]))
    return float((1 - first) * (1 - tuning.faces.second_counts * second))
