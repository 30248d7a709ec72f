"""Fusers: estimators that make one score of many systems' scores. A new one is a line in the table."""

from collections.abc import Callable
from functools import partial

from heroframe.learning.export import Estimator
from heroframe.learning.fusers.boosting import Boosted
from heroframe.learning.fusers.gated import GatedMLP
from heroframe.learning.fusers.late import OrderStatistic, Weighted
from heroframe.learning.fusers.paper_mlp import PaperMLP
from heroframe.learning.fusers.residual import ResidualMLP

FUSERS: dict[str, Callable[[], Estimator]] = {
    "mlp": ResidualMLP,
    "gated-mlp": GatedMLP,
    **{f"lf-{kind}": partial(OrderStatistic, kind) for kind in ("min", "max", "mean", "median")},
    "lf-weight": Weighted,
    "adaboost": partial(Boosted, "ada"),
    "gradient-boosting": partial(Boosted, "gradient"),
    "paper-mlp": PaperMLP,
}
