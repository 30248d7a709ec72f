"""Does the frame stand for its movie?"""

from heroframe.arrays import Array, to_array
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look

WITHOUT_MOVIE = 0.5


def score(embedding: Array, look: Look, tuning: Tuning) -> float:
    return float(embedding @ to_array(look.centre)) if look.HasField("centre") else WITHOUT_MOVIE
