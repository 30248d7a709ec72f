"""Writes ONNX graphs from NumPy weights, in one of three precisions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from heroframe.arrays import Array
from heroframe.runtime.device import Precision

# ONNX Runtime's own fused operators.
FUSED = "com.microsoft"
OPSET = 17
_LARGE = 4096
# GELU never falls this far below zero.
_GELU_DIP = 0.2
Shape = Sequence[int | str]


class Graph:
    """A graph under construction. Its inputs and outputs are float32 in every precision."""

    def __init__(self, precision: Precision = "fp32", *, compact: bool = False) -> None:
        """`compact` stores the large weights of an fp32 graph in 16 bits, which halves its file."""
        self._compact = compact
        self._precision = precision
        self._float = np.float16 if precision == "fp16" else np.float32
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._weights: list[TensorProto] = []
        self._opsets = {"": OPSET, FUSED: 1}

    def input(self, name: str, shape: Shape) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return self.op("Cast", name, to=TensorProto.FLOAT16) if self._precision == "fp16" else name

    def op(self, kind: str, *inputs: str | Array, unused_outputs: int = 0, **attributes: Any) -> str:
        """Add one operator; an array among its inputs becomes a weight."""
        names = [value if isinstance(value, str) else self._weight(value) for value in inputs]
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(
            helper.make_node(kind, names, [output, *(f"{output}_{n}" for n in range(unused_outputs))], **attributes)
        )
        return output

    def dense(self, x: str, weight: Array, bias: Array, *, quantise: bool = True, rectified: bool = False) -> str:
        """`x @ weight + bias`. `rectified` says that `x` comes from a GELU, which saves a pass over it."""
        if self._precision != "int8" or not quantise:
            return self.op("Add", self.op("MatMul", x, weight), bias)
        # Seven bits a weight: with eight, AVX2's products saturate.
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-12) / 63
        levels = np.rint(weight / scale).astype(np.int8)
        # The runtime gives all rows one scale, and a few huge tokens would leave the others no precision.
        sizes = x if rectified else self.op("Abs", x)
        peak = self.op("Add", self.op("ReduceMax", sizes, axes=[-1]), np.array(_GELU_DIP))
        product = self.op("DynamicQuantizeMatMul", self.op("Div", x, peak), levels, scale, domain=FUSED)
        return self.op("Add", self.op("Mul", product, peak), bias)

    def include(self, model: bytes, x: str) -> str:
        """Run a whole model on `x`, and give its last output."""
        inner = onnx.compose.add_prefix(onnx.load_from_string(model), f"inner{len(self._nodes)}_")
        self._nodes += [helper.make_node("Identity", [x], [inner.graph.input[0].name]), *inner.graph.node]
        self._weights += inner.graph.initializer
        self._opsets = {opset.domain: opset.version for opset in inner.opset_import} | self._opsets
        return str(inner.graph.output[-1].name)

    def last_column(self, x: str) -> str:
        return self.op("Gather", self.op("Reshape", x, np.array([0, -1])), np.array([-1]), axis=1)

    def model(self, output: str, shape: Shape) -> onnx.ModelProto:
        end = helper.make_tensor_value_info(self.op("Cast", output, to=TensorProto.FLOAT), TensorProto.FLOAT, shape)
        return helper.make_model(
            helper.make_graph(self._nodes, "heroframe", self._inputs, [end], self._weights),
            opset_imports=[helper.make_opsetid(domain, version) for domain, version in self._opsets.items()],
            ir_version=9,
        )

    def _weight(self, value: Array) -> str:
        name = f"weight_{len(self._weights)}"
        halved = self._compact and value.dtype.kind == "f" and value.size > _LARGE
        typed = value.astype(np.float16 if halved else self._float) if value.dtype.kind == "f" else value
        self._weights.append(numpy_helper.from_array(np.asarray(typed, order="C"), name))
        return self.op("Cast", name, to=TensorProto.FLOAT) if halved else name
