"""Learners: each makes a scikit-learn estimator. A new one is a line in the table."""

from collections.abc import Callable
from functools import partial

from sklearn.ensemble import RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor

from heroframe.learning.export import Estimator
from heroframe.learning.learners import linear, ranking
from heroframe.learning.learners.face_heuristic import FaceHeuristic
from heroframe.learning.learners.graded import GradedSVM
from heroframe.learning.learners.kernels import KernelMachine
from heroframe.learning.learners.resnet import FineTunedResNet

LEARNERS: dict[str, Callable[[], Estimator]] = {
    "ridge": linear.ridge,
    "logistic": linear.Logistic,
    **{f"svm-{kernel}": partial(KernelMachine, kernel) for kernel in ("linear", "poly", "rbf")},
    "svr": partial(KernelMachine, "rbf", regress=True),
    "knn": partial(KNeighborsRegressor, 15, algorithm="brute"),
    "forest": partial(RandomForestRegressor, 60, min_samples_leaf=3, max_features="sqrt", random_state=0),
    "mlp": partial(MLPRegressor, hidden_layer_sizes=(32,), alpha=3, solver="lbfgs", max_iter=80, random_state=0),
    "ranksvm": ranking.RankSVM,
    "ranknet": ranking.RankNet,
    "listnet": ranking.ListNet,
    "rankboost": ranking.RankBoost,
    "face-heuristic": FaceHeuristic,
    "graded-svm": GradedSVM,
    "resnet": FineTunedResNet,
}
