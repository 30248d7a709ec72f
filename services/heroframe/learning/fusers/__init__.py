"""Fusers: estimators that make one score of many systems' scores. A new one is a line in the table."""

from collections.abc import Callable

from heroframe.learning.export import Estimator
from heroframe.learning.fusers.residual import ResidualMLP

FUSERS: dict[str, Callable[[], Estimator]] = {"mlp": ResidualMLP}
