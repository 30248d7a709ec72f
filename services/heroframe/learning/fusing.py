"""Compares fusers on a matrix of systems' scores, always on rows that they have not seen."""

from collections.abc import Sequence

import numpy as np
from joblib import Parallel, delayed

from heroframe.arrays import Array
from heroframe.learning.comparison import BEST_SINGLE, Trial
from heroframe.learning.export import fitted, raw_scores
from heroframe.learning.fusers import FUSERS
from heroframe.learning.metrics import Truth, best_first, by_query
from heroframe.learning.splits import Split, splits_for
from heroframe.parallel import cores

PROTOCOLS = {
    "movie": "Up to five folds, whole movies or groups held out",
    "rskf50": "RSKF50: 100 partitions of the items, 50% to learn from, movies on both sides",
    "rskf75": "RSKF75: 100 partitions of the items, 75% to learn from, movies on both sides",
}


def label_of(fuser: str) -> str:
    return f"fusion: {fuser}"


def levelled(matrix: Array, movies: Array) -> Array:
    """Runs have scales of their own, so each one's scores become standard scores within each movie."""
    level = np.zeros(matrix.shape, np.float32)
    for rows in by_query(movies):
        level[rows] = (matrix[rows] - matrix[rows].mean(axis=0)) / (matrix[rows].std(axis=0) + 1e-12)
    return level


def fusion_trials(
    matrix: Array, names: Sequence[str], truth: Truth, fusers: Sequence[str], protocol: str = "movie"
) -> list[Trial]:
    """The systems themselves, the one that is best on the rows learnt from, and each fuser."""
    targets = truth.targets

    def trial(split: Split) -> Trial:
        seen, unseen = split
        lesson = matrix[seen], targets[seen], truth.groups[seen]
        fused = {label_of(name): raw_scores(fitted(FUSERS[name](), *lesson), matrix[unseen]) for name in fusers}
        return unseen, dict(zip(names, matrix[unseen].T, strict=True)) | {
            BEST_SINGLE: matrix[unseen, best_first(*lesson)[0]]
        } | fused

    # The paper's MLP takes thousands of tiny steps, which hold the interpreter; that repays starting processes.
    spread = Parallel(cores(), backend="loky" if "paper-mlp" in fusers else "threading")
    trials: list[Trial] = spread(map(delayed(trial), splits_for(protocol, truth.groups, truth.relevant)))
    if protocol != "movie":
        return trials
    # The folds do not overlap, so together they are one ranking of every row.
    order = np.argsort(np.concatenate([rows for rows, _ in trials]))
    return [
        (
            np.arange(len(order)),
            {name: np.concatenate([scores[name] for _, scores in trials])[order] for name in trials[0][1]},
        )
    ]
