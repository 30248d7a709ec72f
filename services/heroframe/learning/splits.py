"""Ways to split labelled rows into those to learn from and those to test on."""

import numpy as np
from sklearn.model_selection import GroupKFold

from heroframe.arrays import Array
from heroframe.errors import HeroframeError, Reason

Split = tuple[Array, Array]


def group_folds(groups: Array, folds: int = 5) -> list[Split]:
    """Every row is held out once, and always with its whole group."""
    count = len(np.unique(groups))
    if count < 2:
        raise HeroframeError(
            Reason.INVALID_OPTION, "there are too few groups to hold one out; give labels from more movies"
        )
    return list(GroupKFold(min(folds, count)).split(groups, groups=groups))
