"""How a request moves a score: toward its prompt, away from what it avoids, and toward frames that crop well."""

from collections.abc import Sequence

import numpy as np

from heroframe.arrays import Array, logit, sigmoid, to_array
from heroframe.v1.stages_pb2 import Look, Plan

# Log-odds for each unit of SigLIP's cosine. A true match lies about 0.05 above a movie's usual frame.
_PULL = 70
# Being less like a sentence than the usual frame is counts only this far.
_SLACK = 0.01
_CROP_COST = 1.5


def closeness(siglip: Array, plan: Plan) -> Array:
    """To each of the plan's sentences."""
    return to_array(plan.sentences) @ siglip


def usual(closenesses: Sequence[Array]) -> Array:
    """A movie's usual closeness to each sentence, from that of each of its frames."""
    return np.quantile(closenesses, 0.4, axis=0)


def pull(close: Array, plan: Plan, look: Look) -> float:
    """In log-odds, from a picture's closeness. Of a synopsis, the sentence that fits best counts."""
    wanted, avoided = np.split(np.maximum(close - look.closeness, -_SLACK), [len(plan.prompts)])
    return _PULL * float(max(wanted, default=0) - max(avoided, default=0))


def steer(score: float, log_odds: float, fit: float = 1) -> float:
    """`fit` is how little the frame's crops lose."""
    shift = log_odds - _CROP_COST * (1 - fit)
    return float(sigmoid(logit(score) + shift)) if shift else score
