"""Does a well-lit face look out of the picture, with its eyes open?"""

from heroframe.arrays import Array
from heroframe.features.portraits import Portrait
from heroframe.v1.stages_pb2 import Look

_NO_FACE = 0.3


def score(portraits: Array, look: Look) -> float:
    face = Portrait(*portraits[0])
    weight = face.confidence * min(face.size / 0.2, 1) * (face.light > 0)
    return float(_NO_FACE + weight * (face.open * min(face.light / 0.45, 1) - _NO_FACE))
