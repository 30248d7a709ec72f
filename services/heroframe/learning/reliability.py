"""Would other movies have ranked these systems the same way?"""

import numpy as np
from scipy.stats import kendalltau, weightedtau

from heroframe.arrays import Array

_PAIRS = 50
_AGREEMENT = 0.95


def reliability(by_movie: Array) -> list[dict[str, float]]:
    """From systems × movies: for several sizes, how far pairs of random subsamples agree."""
    random, count, rows = np.random.default_rng(0), by_movie.shape[1], []
    first, second = np.triu_indices(len(by_movie), 1)
    for size in sorted({max(round(share * (count - 1)), 1) for share in (0.25, 0.5, 0.75, 1)}):
        pairs = np.array(
            [[by_movie[:, random.permutation(count)[:size]].mean(axis=1) for _ in range(2)] for _ in range(_PAIRS)]
        )
        gaps = pairs[..., first] - pairs[..., second]
        relative = np.abs(gaps[:, 0]) / np.maximum(np.maximum(abs(pairs[:, 0, first]), abs(pairs[:, 0, second])), 1e-9)
        rows.append(
            {
                "movies": size,
                "relative_sensitivity": _sensitivity(
                    relative.ravel(), (np.sign(gaps[:, 0]) == np.sign(gaps[:, 1])).ravel()
                ),
                "kendall_tau": float(np.nan_to_num([kendalltau(*pair)[0] for pair in pairs]).mean()),
                "weighted_tau": float(np.nan_to_num([weightedtau(*pair)[0] for pair in pairs]).mean()),
            }
        )
    return rows


def _sensitivity(gaps: Array, agreed: Array) -> float:
    """The least relative gap from which on the other subsample agrees 95% of the time."""
    order = np.argsort(-gaps)
    enough = np.flatnonzero(np.cumsum(agreed[order]) >= _AGREEMENT * np.arange(1, len(gaps) + 1))
    return float(gaps[order][enough[-1]]) if len(enough) else 1.0
