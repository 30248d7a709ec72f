"""Is the picture free of overlaid text? What the movie always shows, such as a watermark, does not count."""

import numpy as np

from heroframe.arrays import Array, to_array
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look


def score(chance: Array, look: Look, tuning: Tuning) -> float:
    if look.HasField("text"):
        chance = chance * (1 - to_array(look.text))
    # Writing runs along a line, so a lone cell is more often a mistake.
    along = np.sqrt(chance[:, 1:] * chance[:, :-1])
    return float(1 - np.sort(along, axis=None)[-2:].mean())
