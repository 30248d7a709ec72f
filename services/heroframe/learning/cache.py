"""Keeps what is slow to compute about a picture, by the picture's content."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version

import numpy as np

from heroframe.arrays import Array, FeatureSet, Picture, load_array
from heroframe.models import LocalModels
from heroframe.runtime.backbones import Backbones
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.checkpoints import CHECKPOINTS, GRAPH_VERSION, cache_folder
from heroframe.runtime.device import CPU, Device

_SLOW = {"aesthetics", "gist", "hog", "lbp", "naturalness", "sift"}
_RELEASE = version("heroframe")


def remembered(kind: str, picture: Picture, compute: Callable[[], Array]) -> Array:
    digest = hashlib.sha256(f"{kind}{picture.shape}".encode() + picture.tobytes()).hexdigest()
    path = cache_folder() / "features" / digest[:2] / f"{digest[2:32]}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{os.getpid()}-{threading.get_ident()}.npy")
        np.save(draft, compute())
        draft.replace(path)
    return load_array(path)


class CachedNetworks:
    def __init__(self, backbones: Backbones) -> None:
        self._backbones = backbones

    def convnet(self, model: str | bytes) -> Callable[..., Array]:
        """A screen, which comes as a file, runs faster than its output could be read back."""
        network = self._backbones.convnet(model)
        if isinstance(model, bytes):
            return network
        return lambda picture: remembered(self._kind(model), picture, partial(network, picture))

    def run(self, name: str, picture: Picture, grid: tuple[int, int]) -> Array:
        return remembered(f"{self._kind(name)} {grid}", picture, lambda: self._backbones.run(name, picture, grid))

    def _kind(self, name: str) -> str:
        return f"{CHECKPOINTS[name]} {GRAPH_VERSION} {self._backbones.device.precision}"


class CachedModels(LocalModels):
    """Also keeps the classical descriptors, which cost more than reading them back."""

    def describe(self, pictures: Sequence[Picture], names: Sequence[str]) -> list[FeatureSet]:
        described = super().describe(pictures, [name for name in names if name not in _SLOW])
        for name in _SLOW.intersection(names):
            vocabulary = hashlib.sha256(self.bundle.files.get(f"probe-{name}.onnx", b"")).hexdigest()
            for picture, features in zip(pictures, described, strict=True):
                features[name] = remembered(
                    f"{name} {_RELEASE} {vocabulary}", picture, partial(self._fresh, picture, name)
                )
        return described

    def _fresh(self, picture: Picture, name: str) -> Array:
        return super().describe([picture], [name])[0][name]


def cached_models(bundle: Bundle, device: Device = CPU) -> CachedModels:
    return CachedModels(bundle, device, CachedNetworks(Backbones(device)))
