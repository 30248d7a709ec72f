"""From votes to scores, to a threshold, and to how far the voters agree."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from skimage.filters import threshold_otsu
from sklearn.linear_model import LogisticRegression

from heroframe.arrays import Array
from heroframe.learning.annotation.square import Pair

# The prior's variance. Without one, an item that never lost would score infinity.
_SPREAD = 4


def strengths(count: int, wins: Sequence[Pair]) -> Array:
    """Bradley-Terry-Luce log-strengths, from pairs of winner and loser."""
    duels = np.eye(count)[[winner for winner, _ in wins]] - np.eye(count)[[loser for _, loser in wins]]
    model = LogisticRegression(C=_SPREAD / 2, fit_intercept=False, tol=1e-7, max_iter=500)
    return model.fit(np.vstack([duels, -duels]), np.repeat([1, 0], len(wins))).coef_[0].round(4)  # type: ignore[no-any-return]


def labels_of(log_strengths: Array) -> tuple[Array, Array]:
    """One movie's scores from 0 to 1, and which are interesting: the upper of the two classes that they best form."""
    spread = np.ptp(log_strengths) or 1
    odds = np.exp(log_strengths - log_strengths.max())
    return (log_strengths - log_strengths.min()) / spread, odds > threshold_otsu(
        hist=np.unique(odds, return_counts=True)[::-1]
    ) if np.ptp(odds) else odds < 0


def agreement(ballots: Iterable[Sequence[int]]) -> dict[str, float] | None:
    """Each ballot is the winners that different voters named for one pair. None if no pair had two voters."""
    shares = [
        sum(votes * (votes - 1) for votes in Counter(ballot).values()) / (len(ballot) * (len(ballot) - 1))
        for ballot in ballots
        if len(ballot) > 1
    ]
    if not shares:
        return None
    observed = float(np.mean(shares))
    # Randolph's kappa leaves the marginals free: with two answers, chance agrees half the time.
    return {
        "pairs": len(shares),
        "percent_agreement": round(100 * observed, 1),
        "randolph_kappa": round(2 * observed - 1, 3),
    }
