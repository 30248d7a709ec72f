"""A trained estimator as ONNX, checked against the estimator itself."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from skl2onnx import to_onnx
from sklearn.base import is_classifier

from heroframe.arrays import Array
from heroframe.errors import HeroframeError, Reason
from heroframe.runtime.bundle import sigmoid
from heroframe.runtime.device import CPU
from heroframe.runtime.graph import Graph

# A scikit-learn estimator, or one of ours with a `graph` method.
Estimator = Any


def raw_scores(estimator: Estimator, rows: Array) -> Array:
    """What the estimator's ONNX form must give."""
    scores: Array = estimator.predict_proba(rows)[:, -1] if is_classifier(estimator) else estimator.predict(rows)
    return scores


def export(estimator: Estimator, rows: Array) -> bytes:
    rows = rows[:: max(len(rows) // 200, 1)].astype(np.float32)
    expected = raw_scores(estimator, rows).reshape(len(rows), -1)
    if hasattr(estimator, "graph"):
        graph = Graph()
        model = graph.model(
            estimator.graph(graph, graph.input("X", ["rows", rows.shape[1]])), ["rows", expected.shape[1]]
        )
    else:
        options = {"zipmap": False} if is_classifier(estimator) else None
        model = to_onnx(estimator, rows[:1], name="heroframe", options=options, target_opset={"": 17, "ai.onnx.ml": 3})
    data: bytes = model.SerializeToString()
    exported = CPU.open(data).run(None, {"X": rows})[-1].reshape(len(rows), -1)[:, -expected.shape[1] :]
    # A value that lies on a tree's threshold may fall either way in 32 bits.
    if np.quantile(np.abs(exported - expected), 0.98) > 2e-3 * max(np.ptp(expected), 1):
        raise HeroframeError(Reason.MODEL_UNAVAILABLE, f"the ONNX export of {estimator!r:.80} does not match it")
    return data


def calibrate(raw: Array, targets: Array) -> tuple[float, float]:
    """Platt's slope and offset, for targets from 0 to 1. The slope stays positive, so the order is kept."""
    centre, spread = float(raw.mean()), float(raw.std()) or 1.0
    standard = (raw - centre) / spread

    def loss(line: Array) -> tuple[float, Array]:
        logits = line[0] * standard + line[1]
        miss = sigmoid(logits) - targets
        return float(np.mean(np.logaddexp(0, logits) - targets * logits)), np.array(
            [np.mean(miss * standard), miss.mean()]
        )

    slope, offset = minimize(loss, [1, 0], jac=True, bounds=[(0.05, 8), (None, None)]).x
    return float(slope / spread), float(offset - slope * centre / spread)
