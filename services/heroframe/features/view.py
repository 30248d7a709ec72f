"""One picture, with what several descriptors share worked out once."""

from collections.abc import Callable
from functools import cache
from typing import Protocol

import cv2

from heroframe.arrays import Array, Picture
from heroframe.runtime.backbones import grid_for
from heroframe.runtime.bundle import Bundle

DINO_PATCHES = 144
# SigLIP was trained on 196. At 120 it takes half the time and ranks nearly as well; at 64 it fails.
SIGLIP_PATCHES = 120


class Networks(Protocol):
    def run(self, name: str, picture: Picture, grid: tuple[int, int]) -> Array:
        """The output tokens of the network `name`."""

    def convnet(self, model: str | bytes) -> Callable[..., Array]:
        """A convolutional network, by its name or from its file."""


class View:
    def __init__(self, picture: Picture, networks: Networks, bundle: Bundle) -> None:
        self.picture = picture
        self.networks = networks
        self.bundle = bundle
        self.grid = grid_for(picture, DINO_PATCHES)
        self.grey = cache(lambda: cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))
        self.siglip = cache(lambda: networks.run("siglip", picture, grid_for(picture, SIGLIP_PATCHES))[0])
        self._dino = cache(lambda: networks.run("dino", picture, self.grid))
        self._described: dict[Callable[[View], Array], Array] = {}

    def once(self, describe: Callable[["View"], Array]) -> Array:
        """For a descriptor that others build on."""
        if describe not in self._described:
            self._described[describe] = describe(self)
        return self._described[describe]

    def square(self, side: int, *, grey: bool = True) -> Array:
        """The picture squeezed to a fixed size, as the classical descriptors take it."""
        return cv2.resize(self.grey() if grey else self.picture, (side, side), interpolation=cv2.INTER_AREA)

    def whole(self) -> Array:
        """DINOv2's token for the whole picture."""
        return self._dino()[0]  # type: ignore[no-any-return]

    def patches(self) -> Array:
        """DINOv2's token for each cell of `grid`, row by row."""
        return self._dino()[1:]
