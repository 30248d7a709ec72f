"""How a request moves a score: toward what it prompts for, if the movie shows that, and away from what it avoids."""

from collections.abc import Sequence

import numpy as np

from heroframe.arrays import Array, logit, sigmoid, to_array
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look, Plan


def closeness(siglip: Array, plan: Plan) -> Array:
    """To each of the plan's sentences."""
    return to_array(plan.sentences) @ siglip


def usual(closenesses: Sequence[Array], tuning: Tuning) -> Array:
    """A movie's usual closeness to each sentence, from that of each of its frames."""
    return np.quantile(closenesses, tuning.prompt.usual_quantile, axis=0)


def least_match(shots: int, tuning: Tuning) -> float:
    """The closeness from which a picture shows a sentence. Among more shots, more come close by chance."""
    tuned = tuning.prompt
    return float(tuned.match + tuned.per_doubling * np.log2(max(shots / tuned.shots, 1)))


def bars(closenesses: Sequence[Array], plan: Plan, least: float, tuning: Tuning) -> Array:
    """For each prompt, the closeness that a match needs: near that of the best of these pictures, or else infinite."""
    best = np.max([close[: len(plan.prompts)] for close in closenesses] or [np.zeros(len(plan.prompts))], axis=0)
    return np.where(best >= least, np.maximum(best - tuning.prompt.below_best, least), np.inf)


def matches(close: Array, needed: Array) -> bool:
    return bool((close[: len(needed)] >= needed).any())


def pull(close: Array, plan: Plan, look: Look, needed: Array, tuning: Tuning) -> float:
    """In log-odds. A prompt that nothing shows has no part in it. Of the others, the one that fits best counts."""
    tuned, gaps = tuning.prompt, np.maximum(close - look.closeness, -tuning.prompt.slack)
    wanted, avoided = gaps[: len(needed)][np.isfinite(needed)], gaps[len(plan.prompts) :]
    gain = tuned.match_gain * matches(close, needed)
    return float(tuned.pull * (max(wanted, default=0) - max(avoided, default=0)) + gain)


def steer(score: float, log_odds: float) -> float:
    return float(sigmoid(logit(score) + log_odds)) if log_odds else score
