"""Does a face look out of the picture, with its eyes open?"""

import numpy as np

from heroframe.arrays import Array
from heroframe.features.portraits import Portrait
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look


def score(portraits: Array, look: Look, tuning: Tuning) -> float:
    face, tuned = Portrait(*portraits[0]), tuning.faces
    facing = np.interp(face.turn, (tuned.turned, tuned.profile), (1, 0))
    # A face whose eyes cannot be seen is no worse than none.
    return float(
        tuned.no_face + face.weight(tuning) * ((1 - tuned.no_face) * face.open * facing - tuned.no_face * face.closed)
    )
