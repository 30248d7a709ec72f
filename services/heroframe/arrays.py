"""NumPy arrays, and their form in a protobuf message."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heroframe.errors import invalid
from heroframe.v1.stages_pb2 import Features, Tensor

Array = NDArray[Any]
# Height × width × RGB, 8 bits, sRGB.
Picture = NDArray[np.uint8]
FeatureSet = dict[str, Array]

_LOADING = threading.Lock()
_TYPES = {Tensor.TYPE_FLOAT32: "<f4", Tensor.TYPE_UINT8: "u1"}


def to_tensor(array: Array) -> Tensor:
    kind = Tensor.TYPE_UINT8 if array.dtype == np.uint8 else Tensor.TYPE_FLOAT32
    return Tensor(type=kind, shape=array.shape, data=array.astype(_TYPES[kind], copy=False).tobytes())


def to_array(tensor: Tensor) -> Array:
    try:
        return np.frombuffer(tensor.data, _TYPES[tensor.type]).reshape(tuple(tensor.shape))
    except (KeyError, ValueError) as error:
        message = f"a tensor's {len(tensor.data)} bytes do not match its type and shape {list(tensor.shape)}"
        raise invalid(message) from error


def pack(features: Mapping[str, Array]) -> Features:
    return Features(values={name: to_tensor(value) for name, value in features.items()})


def unpack(features: Features) -> FeatureSet:
    return {name: to_array(tensor) for name, tensor in features.values.items()}


def load_array(path: Path) -> Array:
    # NumPy parses the header with `ast`, which in Python 3.11 can fail when two threads use it at once.
    with _LOADING:
        array: Array = np.load(path)
    return array


def unit(vectors: Array) -> Array:
    """Scale the last axis to length one, so that a dot product is a cosine."""
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def sigmoid(x: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(x / 2)


def logit(chance: Any) -> Any:
    held = np.clip(chance, 1e-6, 1 - 1e-6)
    return np.log(held / (1 - held))
