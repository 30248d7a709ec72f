"""Part of extract: follows one person's face from frame to frame, and judges each frame against the others."""

from collections.abc import Sequence

import numpy as np

from heroframe.arrays import Array, Picture
from heroframe.features.expression import Expression
from heroframe.features.landmarks import FACE_MARGIN, MESH_SIDE, Square, square_around
from heroframe.features.portraits import Portrait
from heroframe.models import Models
from heroframe.runtime.tuning import Tuning


def best_expressions(pictures: Sequence[Picture], start: int, face: Portrait, models: Models) -> list[int]:
    """The indices of the pictures through which the face of picture `start` could be followed, the best first."""
    seen: dict[int, Expression] = {}

    def follow(index: int, square: Square) -> Square | None:
        (described,) = models.describe([square.cut_from(pictures[index], MESH_SIDE)], ["expression"])
        if not (found := Expression(*described["expression"])).side:
            return None
        seen[index] = found
        return square.inner(np.array([found.x, found.y]), found.side, found.roll)

    # The first look finds the head's tilt, so that the start is measured as its neighbours are.
    first = follow(start, square_around(face.box * np.tile(pictures[start].shape[1::-1], 2), FACE_MARGIN))
    for indices in (range(start, -1, -1), range(start + 1, len(pictures))):
        square = first
        for index in indices:
            square = square and follow(index, square)
    if not seen:
        return [start]
    indices_seen = sorted(seen)
    costs = _costs([seen[index] for index in indices_seen], indices_seen.index(start), models.bundle.tuning.moment)
    return [indices_seen[place] for place in np.argsort(costs, kind="stable")]


def _costs(track: Sequence[Expression], start: int, tuned: Tuning) -> Array:
    *_, openings, speaking, averted, crispness = np.array(track).T
    # The frames beside a blink are part of it, and one wide frame alone is an error of measure.
    beside = np.pad(openings, 1, "edge")
    openings = np.minimum(openings, (beside[:-2] + beside[2:]) / 2)
    # Against this face's own usual opening, so that the shape of its eyes does not count.
    usual = max(np.quantile(openings, tuned.usual_quantile), 1e-3)
    costs: Array = np.interp(openings / usual, (tuned.blink, tuned.open), (1, 0))
    costs += tuned.speaking_cost * speaking + tuned.turn_cost * averted / 90
    costs += tuned.softness_cost * np.maximum(1 - crispness / max(crispness[start], 1e-6), 0)
    costs[start] -= tuned.head_start
    return costs
