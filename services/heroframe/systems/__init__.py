"""Systems: each gives its own opinion of a picture, from 0 to 1, where higher is better.

Those here are formulas; a new one is a file and a line in the table. Trained ones live in the bundle.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from heroframe.arrays import Array, FeatureSet
from heroframe.errors import HeroframeError, Reason
from heroframe.runtime.bundle import Bundle, System
from heroframe.runtime.tuning import Tuning
from heroframe.systems import (
    blink,
    colour,
    composition,
    exposure,
    eyes,
    faces,
    focus,
    mouth,
    recurring,
    representative,
    sharpness,
    text,
)
from heroframe.v1.stages_pb2 import Look


@dataclass(frozen=True)
class Formula:
    feature: str
    score: Callable[[Array, Look, Tuning], float]
    # It says nothing of a still, which has no movie around it.
    needs_movie: bool = False


FORMULAS = {
    "sharpness": Formula("sharpness", sharpness.score),
    "exposure": Formula("tone", exposure.score),
    "colour": Formula("colour", colour.score),
    "composition": Formula("composition", composition.score),
    "faces": Formula("face_measures", faces.score),
    "eyes": Formula("face_measures", eyes.score),
    "blink": Formula("face_measures", blink.score),
    "mouth": Formula("face_measures", mouth.score),
    "focus": Formula("face_measures", focus.score),
    "recurring": Formula("character", recurring.score, needs_movie=True),
    "text": Formula("text", text.score),
    "representative": Formula("dino", representative.score, needs_movie=True),
}


def features_for(system: System) -> list[str]:
    if system.head:
        return system.head.features
    if system.name not in FORMULAS:
        raise HeroframeError(
            Reason.MODEL_UNAVAILABLE, f"the bundle needs a system, {system.name!r}, that this release lacks"
        )
    return [FORMULAS[system.name].feature]


def needs_movie(system: System) -> bool:
    return not system.head and FORMULAS[system.name].needs_movie


def side_by_side(features: FeatureSet, names: Sequence[str]) -> Array:
    return np.concatenate([features[name].ravel() for name in names])


def opinion(system: System, bundle: Bundle, features: FeatureSet, look: Look) -> float:
    """`look` is empty for a still."""
    if system.head:
        return float(bundle.run(system.head, side_by_side(features, system.head.features)[None])[0, -1])
    formula = FORMULAS[system.name]
    return float(np.clip(formula.score(features[formula.feature], look, bundle.tuning), 0, 1))
