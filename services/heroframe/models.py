"""The three things that stages ask of models, and the answer in this process."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from heroframe import features, systems
from heroframe.arrays import FeatureSet, Picture
from heroframe.features.view import Networks, View
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.device import Device
from heroframe.systems.representative import WITHOUT_MOVIE
from heroframe.v1.stages_pb2 import Look

Opinions = Mapping[str, float]


class Models(Protocol):
    """One bundle on one device, here or behind the stage servers."""

    bundle: Bundle
    device: Device

    def describe(self, pictures: Sequence[Picture], names: Sequence[str]) -> list[FeatureSet]: ...

    def score(self, described: Sequence[FeatureSet], look: Look) -> list[Opinions]: ...

    def fuse(self, opinions: Sequence[Opinions]) -> list[float]: ...


def features_used(bundle: Bundle) -> list[str]:
    return list(dict.fromkeys(name for system in bundle.manifest.systems for name in systems.features_for(system)))


class LocalModels:
    """Works on one row at a time, so that no result depends on what else is in the batch."""

    def __init__(self, bundle: Bundle, device: Device, networks: Networks) -> None:
        self.bundle = bundle
        self.device = device
        self._networks = networks

    def describe(self, pictures: Sequence[Picture], names: Sequence[str]) -> list[FeatureSet]:
        return [features.describe(View(picture, self._networks, self.bundle), names) for picture in pictures]

    def score(self, described: Sequence[FeatureSet], look: Look) -> list[Opinions]:
        asked = [s for s in self.bundle.manifest.systems if look.HasField("centre") or not systems.needs_movie(s)]
        return [{s.name: systems.opinion(s, self.bundle, row, look) for s in asked} for row in described]

    def fuse(self, opinions: Sequence[Opinions]) -> list[float]:
        manifest = self.bundle.manifest
        assert manifest.fuser
        context = {system.name: WITHOUT_MOVIE for system in manifest.systems if systems.needs_movie(system)}
        rows = [[{**context, **row}[name] for name in manifest.fuser.features] for row in opinions]
        return [float(self.bundle.run(manifest.fuser, np.array([row]))[0, -1]) for row in rows]
