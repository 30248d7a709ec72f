"""Turns a convolutional TensorFlow Lite model into an ONNX graph that takes pictures of any size."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import tflite

from heroframe.arrays import Array
from heroframe.runtime.device import Precision
from heroframe.runtime.graph import Graph

_TYPES = {tflite.TensorType.FLOAT32: "<f4", tflite.TensorType.FLOAT16: "<f2", tflite.TensorType.INT32: "<i4"}
_INDEX_VECTORS = {
    tflite.SparseIndexVector.Int32Vector: tflite.Int32Vector,
    tflite.SparseIndexVector.Uint16Vector: tflite.Uint16Vector,
    tflite.SparseIndexVector.Uint8Vector: tflite.Uint8Vector,
}
# These take levels from 0 to 1. Their last hidden layer is given too, since it knows more than their points say.
_LANDMARKERS = ("facemesh", "iris")


def convert(name: str, data: bytes, precision: Precision, folder: Path) -> None:
    """Write `model.onnx` into `folder`. It gives the model's outputs as one map, with its channels first."""
    graph, model = Graph(precision), tflite.Model.GetRootAs(data)
    body, pixels = model.Subgraphs(0), graph.input("pixels", ["batch", 3, "height", "width"])
    if name in _LANDMARKERS:
        pixels = graph.op("Add", graph.op("Mul", pixels, np.array(0.5)), np.array(0.5))
    values: dict[int, Any] = {body.Inputs(0): pixels}
    sources: dict[str, Any] = {}
    for operator in map(body.Operators, range(body.OperatorsLength())):
        inputs = [values[i] if i in values else _constant(model, body.Tensors(i)) for i in operator.InputsAsNumpy()]
        kind = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        values[operator.Outputs(0)] = made = _translate(graph, kind, operator.BuiltinOptions(), inputs)
        if kind == "CONV_2D":
            sources[made] = inputs[0]
    outputs = [values[index] for index in body.OutputsAsNumpy()]
    if name in _LANDMARKERS:
        outputs.append(graph.op("Reshape", sources[outputs[0]], np.array([0, -1, 1, 1])))
    output = graph.op("Concat", *outputs, axis=1)
    onnx.save(graph.model(output, ["batch", "channels", "rows", "columns"]), folder / "model.onnx")


def _translate(graph: Graph, kind: str, table: Any, inputs: list[Any]) -> Any:
    match kind:
        case "DEQUANTIZE" | "DENSIFY" | "RESHAPE":  # Constants are read dense, and outputs stay maps.
            return inputs[0]
        case "PAD":
            return graph.op("Pad", inputs[0], inputs[1][[0, 3, 1, 2]].T.ravel().astype(np.int64))
        case "CONV_2D" | "DEPTHWISE_CONV_2D":
            (x, kernel, bias), depthwise = inputs, kind != "CONV_2D"
            options = _read(tflite.DepthwiseConv2DOptions if depthwise else tflite.Conv2DOptions, table)
            padded = options.Padding() == tflite.Padding.SAME and kernel.shape[1] > 1
            output = graph.op(
                "Conv",
                x,
                kernel.transpose(3, 0, 1, 2) if depthwise else kernel.transpose(0, 3, 1, 2),
                bias,
                strides=[options.StrideH(), options.StrideW()],
                group=len(bias) if depthwise else 1,
                auto_pad="SAME_UPPER" if padded else "NOTSET",
            )
            return _activated(graph, output, options)
        case "PRELU":
            return graph.op("PRelu", inputs[0], inputs[1].reshape(-1, 1, 1))
        case "MAX_POOL_2D":  # Each halves its map.
            return graph.op("MaxPool", inputs[0], kernel_shape=[2, 2], strides=[2, 2])
        case "ADD":
            return _activated(graph, graph.op("Add", *inputs), _read(tflite.AddOptions, table))
        case "RESIZE_BILINEAR":  # Each doubles its map.
            scales = graph.op("Constant", value_floats=[1.0, 1.0, 2.0, 2.0])
            centred = _read(tflite.ResizeBilinearOptions, table).HalfPixelCenters()
            origin = "half_pixel" if centred else "asymmetric"
            return graph.op("Resize", inputs[0], "", scales, mode="linear", coordinate_transformation_mode=origin)
        case "DEPTH_TO_SPACE":
            return graph.op("DepthToSpace", inputs[0], blocksize=_read(tflite.DepthToSpaceOptions, table).BlockSize())
    raise NotImplementedError(kind)


def _activated(graph: Graph, x: str, options: Any) -> str:
    rectified = {tflite.ActivationFunctionType.NONE: False, tflite.ActivationFunctionType.RELU: True}
    return graph.op("Relu", x) if rectified[options.FusedActivationFunction()] else x


def _read(kind: Any, table: Any) -> Any:
    fields = kind()
    fields.Init(table.Bytes, table.Pos)
    return fields


def _constant(model: Any, tensor: Any) -> Array:
    stored: Array = model.Buffers(tensor.Buffer()).DataAsNumpy().view(_TYPES[tensor.Type()])
    shape, sparsity = tensor.ShapeAsNumpy(), tensor.Sparsity()
    if sparsity is None:
        return stored.reshape(shape)
    # Compressed sparse rows, along the last axis.
    axis = sparsity.DimMetadata(len(shape) - 1)
    starts = _read(_INDEX_VECTORS[axis.ArraySegmentsType()], axis.ArraySegments()).ValuesAsNumpy()
    columns = _read(_INDEX_VECTORS[axis.ArrayIndicesType()], axis.ArrayIndices()).ValuesAsNumpy()
    dense = np.zeros((len(starts) - 1, shape[-1]), stored.dtype)
    dense[np.repeat(np.arange(len(dense)), np.diff(starts)), columns] = stored
    return dense.reshape(shape)
