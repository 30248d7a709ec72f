"""The pretrained networks: fetched once from their makers, converted once, then run offline."""

import math
import os
import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from platformdirs import user_cache_path

from heroframe.arrays import Array, Picture, load_array
from heroframe.errors import HeroframeError, Reason
from heroframe.runtime.batcher import Batcher
from heroframe.runtime.device import Device, Precision

# Raise this when `transformers.py` writes different graphs.
_GRAPH_VERSION = 2
_REMEMBERED = 128
# Rows and columns of patches.
Grid = tuple[int, int]


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str

    def __str__(self) -> str:
        return f"{self.repository}@{self.revision}"

    def fetch(self, file: str = "model.safetensors") -> Path:
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.repository, file, revision=self.revision))
        except Exception as error:  # The hub's client raises its transport's errors as they are.
            message = (
                f"cannot download {self.repository} from huggingface.co, which the first run needs "
                f"({type(error).__name__}: {str(error).partition(chr(10))[0][:160]})"
            )
            raise HeroframeError(Reason.MODEL_UNAVAILABLE, message) from error


_SIGLIP = Checkpoint("google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed")
CHECKPOINTS = {
    "dino": Checkpoint("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"),
    "imagenet": Checkpoint("google/vit-base-patch16-224", "3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3"),
    "siglip": _SIGLIP,
    "siglip-text": _SIGLIP,
}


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


def cache_folder() -> Path:
    return Path(os.environ.get("HEROFRAME_CACHE_DIR") or user_cache_path("heroframe"))


def converted_folder(name: str, precision: Precision) -> Path:
    return cache_folder() / f"{name}-{CHECKPOINTS[name].revision[:12]}-{precision}-{_GRAPH_VERSION}"


def prepare(name: str, precision: Precision) -> Path:
    """The folder that holds a converted network; the first call makes it."""
    folder = converted_folder(name, precision)
    if folder.is_dir():
        return folder
    from filelock import FileLock

    from heroframe.runtime.transformers import convert

    partial = folder.with_suffix(".partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                convert(name, CHECKPOINTS[name].fetch(), precision, partial)
                if CHECKPOINTS[name] == _SIGLIP:  # With either tower, so that a first prompt needs no network.
                    shutil.copyfile(_SIGLIP.fetch("spiece.model"), partial / "spiece.model")
                partial.rename(folder)
    except OSError as error:
        message = f"cannot write the model cache {folder.parent} ({error.strerror}); set HEROFRAME_CACHE_DIR"
        raise HeroframeError(Reason.MODEL_UNAVAILABLE, message) from error
    return folder


def grid_for(picture: Picture, patches: int) -> Grid:
    """Rows and columns of about `patches` patches, in the picture's own shape."""
    aspect = min(max(picture.shape[1] / picture.shape[0], 1 / 3), 3)
    rows = round(math.sqrt(patches / aspect))
    return rows, round(patches / rows)


class Backbone:
    """One image network on one device."""

    def __init__(self, name: str, device: Device) -> None:
        folder = prepare(name, device.precision)
        self._input = _INPUTS[name]
        self._table = load_array(folder / "positions.npy")
        self._session = device.open(folder / "model.onnx")
        self._positions = lru_cache(64)(self._resample_positions)
        # A shot's best moment is often the very sample that the survey has just looked at.
        self._recent = lru_cache(_REMEMBERED)(self._tokens)
        # int8 shares one scale across a batch, which would let a picture change its neighbours.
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


class Backbones:
    """The image networks of one device, each loaded when it is first used."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._loaded: dict[str, Backbone] = {}
        self._locks = {name: threading.Lock() for name in _INPUTS}

    def load(self, name: str) -> Backbone:
        with self._locks[name]:
            if name not in self._loaded:
                self._loaded[name] = Backbone(name, self.device)
            return self._loaded[name]

    def run(self, name: str, picture: Picture, grid: Grid) -> Array:
        return self.load(name)(picture, grid)
