"""A frame's interest: the screen's estimate of the score that the bundle would give it."""

from collections.abc import Sequence

import numpy as np

from heroframe.arrays import Array, FeatureSet, logit, sigmoid
from heroframe.features.screen import PERSON, Screening
from heroframe.runtime.bundle import Bundle, Head
from heroframe.systems import side_by_side

SCREEN_PROBES = ("screen", "interest", "embeddings")
INTEREST_FEATURES = ["screen", "tone", "colour", "sharpness"]
INTEREST = Head("probe-interest.onnx", INTEREST_FEATURES, 1.0)
# How many values the features after the first hold.
_MEASURES = 10
# The screen's code gives estimates of these, which are equally long.
ESTIMATED = ("siglip", "dino")


def interest(bundle: Bundle, described: Sequence[FeatureSet]) -> Array:
    """From 0 to 1 for each frame. A bundle's probe `appeal`, if it has one, is a guess of its own that is mixed in."""
    chances = bundle.probe("interest", np.array([side_by_side(row, INTEREST_FEATURES) for row in described]))[:, -1]
    guess = bundle.manifest.probes.get("appeal")
    if guess and set(guess.features) <= {*ESTIMATED, *INTEREST_FEATURES}:
        guessed = bundle.run(
            guess, np.array([side_by_side(row, guess.features) for row in _estimated(bundle, described)])
        )
        chances = sigmoid(bundle.tuning.shortlist.beside_guess * logit(chances) + logit(guessed[:, -1]))
    return chances


def interest_weights(log_odds: float, code: Array, measures: Array) -> Array:
    """A line through `INTEREST_FEATURES`, from its weights for the screen's parts and for the first measures."""
    return np.concatenate([[log_odds], code, np.zeros(PERSON + 1), measures, np.zeros(_MEASURES - len(measures))])


def _estimated(bundle: Bundle, described: Sequence[FeatureSet]) -> list[FeatureSet]:
    """The same frames, with the screen's estimates in place of the large networks' embeddings."""
    estimates = bundle.probe("embeddings", np.array([Screening.of(row["screen"]).code for row in described]))
    return [
        row | dict(zip(ESTIMATED, np.split(both, len(ESTIMATED)), strict=True))
        for row, both in zip(described, estimates, strict=True)
    ]
