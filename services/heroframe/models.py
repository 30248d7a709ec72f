"""The three things that stages ask of models, and the answer in this process."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np

from heroframe import features, systems
from heroframe.arrays import Array, FeatureSet, Picture
from heroframe.errors import invalid
from heroframe.features import shot as shot_features
from heroframe.features.view import Networks, View
from heroframe.media.clips import Clip
from heroframe.parallel import in_parallel
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.device import Device
from heroframe.runtime.text import embed_text
from heroframe.systems.representative import WITHOUT_MOVIE
from heroframe.v1.stages_pb2 import Look

Opinions = Mapping[str, float]


class Models(Protocol):
    """One bundle on one device, here or behind the stage servers."""

    bundle: Bundle
    device: Device

    def describe(self, pictures: Sequence[Picture], names: Sequence[str]) -> list[FeatureSet]: ...

    def embed(self, sentences: Sequence[str]) -> Array: ...

    def score(self, described: Sequence[FeatureSet], look: Look) -> list[Opinions]: ...

    def fuse(self, opinions: Sequence[Opinions]) -> list[float]: ...


def describe_shot(picture: Picture, clip: Callable[[], Clip], names: Sequence[str], models: Models) -> FeatureSet:
    """Descriptors of a picture and, where any is named, of the shot around it. Only then is `clip` read."""
    of_shot = [name for name in names if shot_features.is_of_shot(name)]
    described = models.describe([picture], [name for name in names if name not in of_shot])[0]
    if of_shot:
        described |= shot_features.describe(clip(), of_shot, models.describe)
    return described


def features_used(bundle: Bundle) -> list[str]:
    return list(dict.fromkeys(name for system in bundle.manifest.systems for name in systems.features_for(system)))


class LocalModels:
    """Works on one row at a time, so that no result depends on what else is in the batch."""

    def __init__(self, bundle: Bundle, device: Device, networks: Networks) -> None:
        self.bundle = bundle
        self.device = device
        self._networks = networks

    def describe(self, pictures: Sequence[Picture], names: Sequence[str]) -> list[FeatureSet]:
        def one(picture: Picture) -> FeatureSet:
            return features.describe(View(picture, self._networks, self.bundle), names)

        # The last chunk of a stage would otherwise leave the other cores idle. On a GPU, these threads fill a batch.
        workers = len(pictures) if self.device.name == "cuda" else 0
        return list(in_parallel(one, pictures, workers) if len(pictures) > 1 else map(one, pictures))

    def embed(self, sentences: Sequence[str]) -> Array:
        return embed_text(tuple(sentences))

    def score(self, described: Sequence[FeatureSet], look: Look) -> list[Opinions]:
        return [score_features(self.bundle, row, look) for row in described]

    def fuse(self, opinions: Sequence[Opinions]) -> list[float]:
        return [fuse_opinions(self.bundle, row) for row in opinions]


def score_features(bundle: Bundle, described: FeatureSet, look: Look) -> Opinions:
    _require("features", features_used(bundle), described)
    asked = [s for s in bundle.manifest.systems if look.HasField("centre") or not systems.needs_movie(s)]
    try:
        return {system.name: systems.opinion(system, bundle, described, look) for system in asked}
    except (ValueError, TypeError, IndexError) as error:
        raise invalid("the features do not have the shapes that this bundle reads") from error


def fuse_opinions(bundle: Bundle, opinions: Opinions) -> float:
    fuser = bundle.manifest.fuser
    assert fuser
    row = {system.name: WITHOUT_MOVIE for system in bundle.manifest.systems if systems.needs_movie(system)} | dict(
        opinions
    )
    _require("scores", fuser.features, row)
    return float(bundle.run(fuser, np.array([[row[name] for name in fuser.features]]))[0, -1])


def _require(what: str, names: Sequence[str], given: Mapping[str, object]) -> None:
    if missing := [name for name in names if name not in given]:
        raise invalid(f"the {what} lack {', '.join(missing)}")
