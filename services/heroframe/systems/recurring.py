"""Is this a character whom the movie shows again and again?"""

import numpy as np

from heroframe.arrays import Array, sigmoid, to_array
from heroframe.runtime.tuning import Tuning
from heroframe.systems.representative import WITHOUT_MOVIE
from heroframe.v1.stages_pb2 import Look


def same_character(a: Array, b: Array, tuning: Tuning) -> Array:
    """The chance for each pair of rows."""
    return sigmoid((a @ b.T - tuning.character.same) / tuning.character.width)  # type: ignore[no-any-return]


def score(character: Array, look: Look, tuning: Tuning) -> float:
    """Its screen time as a share of the lead's, on a scale that is kind to a second lead."""
    if not look.HasField("cast") or not character.any():
        return WITHOUT_MOVIE
    cast = to_array(look.cast)
    lead = same_character(cast, cast, tuning).sum(axis=1).max()
    return float(np.sqrt(same_character(character, cast, tuning).sum() / lead))
