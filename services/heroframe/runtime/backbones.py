"""Runs the image networks: the pretrained ones, and a bundle's screen."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from heroframe.arrays import Array, Picture, load_array
from heroframe.runtime.batcher import Batcher
from heroframe.runtime.checkpoints import prepare
from heroframe.runtime.device import Device

_REMEMBERED = 128
_MOST_CONVNETS = 8
# Rows and columns of patches.
Grid = tuple[int, int]


@dataclass(frozen=True)
class _Input:
    patch: int
    mean: tuple[float, ...]
    deviation: tuple[float, ...]
    class_tokens: int


_INPUTS = {
    "dino": _Input(14, (123.675, 116.28, 103.53), (58.395, 57.12, 57.375), 1),
    "imagenet": _Input(16, (127.5,) * 3, (127.5,) * 3, 1),
    "siglip": _Input(16, (127.5,) * 3, (127.5,) * 3, 0),
}


def grid_for(picture: Picture, patches: int) -> Grid:
    """Rows and columns of about `patches` patches, in the picture's own shape."""
    aspect = min(max(picture.shape[1] / picture.shape[0], 1 / 3), 3)
    rows = round(math.sqrt(patches / aspect))
    return rows, round(patches / rows)


class Backbone:
    """One transformer on one device."""

    def __init__(self, name: str, device: Device) -> None:
        folder = prepare(name, device.precision)
        self._input = _INPUTS[name]
        self._table = load_array(folder / "positions.npy")
        self._session = device.open(folder / "model.onnx")
        self._positions = lru_cache(64)(self._resample_positions)
        # A shot's best moment is often the very sample that the survey has just looked at.
        self._recent = lru_cache(_REMEMBERED)(self._tokens)
        # In int8 a batch shares the last step of its scaling, which would let a picture change its neighbours.
        self._batcher = (
            None if device.precision == "int8" else Batcher[Grid, Array, Array](lambda *call: self.run_batch(*call))
        )

    def __call__(self, picture: Picture, grid: Grid) -> Array:
        """The network's output tokens for one picture, cut into `grid` patches."""
        (rows, columns), side = grid, self._input.patch
        small = cv2.resize(picture, (columns * side, rows * side), interpolation=cv2.INTER_AREA)
        return self._recent(small.tobytes(), grid)

    def _tokens(self, data: bytes, grid: Grid) -> Array:
        (rows, columns), side = grid, self._input.patch
        small = np.frombuffer(data, np.uint8).reshape(-1, 3)
        pixels = (small - np.array(self._input.mean, np.float32)) / np.array(self._input.deviation, np.float32)
        patches = pixels.reshape(rows, side, columns, side, 3).swapaxes(1, 2).reshape(rows * columns, -1)
        tokens = np.pad(patches, ((self._input.class_tokens, 0), (0, 0)))
        return self._batcher(grid, tokens) if self._batcher else self.run_batch(grid, [tokens])[0]

    def run_batch(self, grid: Grid, batch: Sequence[Array]) -> list[Array]:
        return list(self._session.run(None, {"tokens": np.stack(batch), "positions": self._positions(grid)})[0])

    def _resample_positions(self, grid: Grid) -> Array:
        first, patches = np.split(self._table, [self._input.class_tokens])
        side = math.isqrt(len(patches))
        # OpenCV takes at most 128 channels at once.
        parts = np.split(patches.reshape(side, side, -1), patches.shape[1] // 128, axis=2)
        resampled = np.dstack([cv2.resize(part, grid[::-1], interpolation=cv2.INTER_CUBIC) for part in parts])
        return np.concatenate([first, resampled.reshape(grid[0] * grid[1], -1)])


class ConvNet:
    """A convolutional network on one device. Its first input is a picture, channels first, with levels from -1 to 1."""

    def __init__(self, model: Path | bytes, device: Device) -> None:
        self._session = device.open(model)
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._batcher = (
            Batcher[tuple[int, ...], Sequence[Array], Array](self.run_batch) if device.name == "cuda" else None
        )

    def __call__(self, picture: Picture, *others: Array) -> Array:
        inputs = cv2.dnn.blobFromImage(picture, 1 / 127.5, mean=(127.5,) * 3)[0], *others
        return self._batcher(picture.shape, inputs) if self._batcher else self.run_batch(picture.shape, [inputs])[0]

    def run_batch(self, shape: tuple[int, ...], batch: Sequence[Sequence[Array]]) -> list[Array]:
        feed = dict(zip(self._inputs, map(np.stack, zip(*batch, strict=True)), strict=True))
        return list(self._session.run(None, feed)[0])


class Backbones:
    """The image networks of one device, each loaded when it is first used."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._loaded: dict[str, Backbone] = {}
        self._locks = {name: threading.Lock() for name in (*_INPUTS, "convnet")}
        self._convnets = lru_cache(_MOST_CONVNETS)(self._open_convnet)

    def load(self, name: str) -> Backbone:
        with self._locks[name]:
            if name not in self._loaded:
                self._loaded[name] = Backbone(name, self.device)
            return self._loaded[name]

    def run(self, name: str, picture: Picture, grid: Grid) -> Array:
        return self.load(name)(picture, grid)

    def convnet(self, model: str | bytes) -> ConvNet:
        """By a pretrained one's name, or from an ONNX file's bytes."""
        with self._locks["convnet"]:
            return self._convnets(model)

    def _open_convnet(self, model: str | bytes) -> ConvNet:
        return ConvNet(
            prepare(model, self.device.precision) / "model.onnx" if isinstance(model, str) else model, self.device
        )
