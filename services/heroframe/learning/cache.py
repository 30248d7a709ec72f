"""Keeps what is slow to compute about a picture, by the picture's content."""

import hashlib
import os
import threading
from collections.abc import Callable

import numpy as np

from heroframe.arrays import Array, Picture
from heroframe.runtime.backbones import CHECKPOINTS, Backbones, cache_folder


def remembered(kind: str, picture: Picture, compute: Callable[[], Array]) -> Array:
    digest = hashlib.sha256(f"{kind}{picture.shape}".encode() + picture.tobytes()).hexdigest()
    path = cache_folder() / "features" / digest[:2] / f"{digest[2:32]}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{os.getpid()}-{threading.get_ident()}.npy")
        np.save(partial, compute())
        partial.replace(path)
    stored: Array = np.load(path)
    return stored


class CachedNetworks:
    def __init__(self, backbones: Backbones) -> None:
        self._backbones = backbones

    def run(self, name: str, picture: Picture, grid: tuple[int, int]) -> Array:
        kind = f"{CHECKPOINTS[name]} {self._backbones.device.precision} {grid}"
        return remembered(kind, picture, lambda: self._backbones.run(name, picture, grid))
