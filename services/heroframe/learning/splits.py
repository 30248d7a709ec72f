"""Ways to split labelled rows into those to learn from and those to test on."""

import numpy as np
from sklearn.model_selection import GroupKFold, RepeatedStratifiedKFold

from heroframe.arrays import Array
from heroframe.errors import invalid

_FOLDS = 5
Split = tuple[Array, Array]


def group_folds(groups: Array) -> list[Split]:
    """Every row is held out once, and always with its whole group."""
    count = len(np.unique(groups))
    if count < 2:
        raise invalid("there are too few groups to hold one out; give labels from more movies")
    return list(GroupKFold(min(_FOLDS, count)).split(groups, groups=groups))


def splits_for(protocol: str, groups: Array, relevant: Array) -> list[Split]:
    """The paper's two protocols split by item, so one movie lies on both sides. Each has 100 partitions."""
    if protocol == "movie":
        return group_folds(groups)
    folds = {"rskf50": 2, "rskf75": 4}[protocol]
    if min(relevant.sum(), (~relevant).sum()) < folds:
        raise invalid(f"{protocol} needs at least {folds} positives and {folds} negatives")
    return list(RepeatedStratifiedKFold(n_splits=folds, n_repeats=100 // folds, random_state=0).split(groups, relevant))


def at_most(count: int, relevant: Array) -> Array:
    """Rows for a slow learner: all of them, or a sample of which up to half are positives."""
    order = np.random.default_rng(0).permutation(len(relevant))
    if len(order) <= count:
        return np.sort(order)
    wanted = order[relevant[order]][: count // 2]
    return np.sort(np.concatenate([wanted, order[~relevant[order]][: count - len(wanted)]]))
