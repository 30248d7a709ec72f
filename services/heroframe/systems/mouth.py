"""Is the picture free of a mouth that is caught in the middle of a word? A laugh or a shout is no fault."""

from heroframe.arrays import Array
from heroframe.features.portraits import Portrait
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look


def score(portraits: Array, look: Look, tuning: Tuning) -> float:
    face = Portrait(*portraits[0])
    return 1 - face.weight(tuning) * face.speaking
