"""Learners: each makes a scikit-learn estimator. A new one is a line in the table."""

from collections.abc import Callable

from heroframe.learning.export import Estimator
from heroframe.learning.learners import linear

LEARNERS: dict[str, Callable[[], Estimator]] = {
    "ridge": linear.ridge,
    "logistic": linear.Logistic,
}
