"""A trained estimator as ONNX, checked against the estimator itself."""

import warnings
from typing import Any

import numpy as np
import onnx
from scipy.optimize import minimize
from sklearn.base import is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter

from heroframe.arrays import Array, sigmoid
from heroframe.errors import HeroframeError, Reason
from heroframe.runtime.device import CPU
from heroframe.runtime.graph import OPSET, Graph

# A scikit-learn estimator. One of ours writes its own `graph` or `onnx_model`, or stands in `front` of an `inner` one.
Estimator = Any
warnings.filterwarnings("ignore", category=ConvergenceWarning)  # Iterations are capped on purpose.


def fitted(estimator: Estimator, rows: Array, targets: Array, groups: Array, **more: Array) -> Estimator:
    """It is given only what it asks for."""
    offered = {"groups": groups, **more}
    return estimator.fit(
        rows, targets, **{name: offered[name] for name in offered if has_fit_parameter(estimator, name)}
    )


def raw_scores(estimator: Estimator, rows: Array) -> Array:
    """What the estimator's ONNX form must give."""
    if hasattr(estimator, "inner"):
        return raw_scores(estimator.inner, estimator.transform(rows))
    scores: Array = estimator.predict_proba(rows)[:, -1] if is_classifier(estimator) else estimator.predict(rows)
    return scores


def _model(estimator: Estimator, row: Array) -> onnx.ModelProto:
    if hasattr(estimator, "onnx_model"):
        return estimator.onnx_model()  # type: ignore[no-any-return]
    graph = Graph()
    entry = graph.input("X", ["rows", row.shape[1]])
    if hasattr(estimator, "graph"):
        return graph.model(estimator.graph(graph, entry), ["rows", 1])
    if hasattr(estimator, "inner"):
        row = estimator.transform(row).astype(np.float32)
        front, inner = graph.model(estimator.front(graph, entry), ["rows", row.shape[1]]), _model(estimator.inner, row)
        inner.ir_version = front.ir_version
        for opset in inner.opset_import:
            opset.version = OPSET if opset.domain == "" else opset.version
        return onnx.compose.merge_models(
            front, inner, [(front.graph.output[0].name, "X")], prefix2="inner_", name="heroframe"
        )
    from skl2onnx import to_onnx

    options = {"zipmap": False} if is_classifier(estimator) else None
    return to_onnx(estimator, row, name="heroframe", options=options, target_opset={"": OPSET, "ai.onnx.ml": 3})  # type: ignore[no-any-return]


def export(estimator: Estimator, rows: Array) -> bytes:
    rows = rows[:: max(len(rows) // 100, 1)].astype(np.float32)
    expected = raw_scores(estimator, rows).reshape(len(rows), -1)
    data: bytes = _model(estimator, rows[:1]).SerializeToString()
    exported = CPU.open(data).run(None, {"X": rows})[-1].reshape(len(rows), -1)[:, -expected.shape[1] :]
    # A value on a tree's threshold, or a tie between neighbours, may fall either way.
    if np.quantile(np.abs(exported - expected), 0.9) > 2e-3 * max(np.ptp(expected), 1):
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
