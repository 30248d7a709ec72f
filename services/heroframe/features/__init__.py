"""Descriptors: each turns one picture into numbers. A new one is a file here and a line in the table."""

from collections.abc import Callable, Iterable

import numpy as np

from heroframe.arrays import Array, FeatureSet
from heroframe.errors import HeroframeError, Reason
from heroframe.features import colour, composition, embeddings, faces, sharpness, strokes, text, tone
from heroframe.features.view import View

DESCRIPTORS: dict[str, Callable[[View], Array]] = {
    "tone": lambda view: tone.measure(view.grey()),
    "sharpness": lambda view: sharpness.measure(view.grey()),
    "colour": colour.describe,
    "composition": composition.describe,
    "faces": faces.describe,
    "text": text.describe,
    "strokes": strokes.describe,
    "dino": embeddings.dino,
    "siglip": embeddings.siglip,
    "glance": embeddings.glance,
}


def describe(view: View, names: Iterable[str]) -> FeatureSet:
    features = {}
    for name in names:
        if name not in DESCRIPTORS:
            raise HeroframeError(
                Reason.INVALID_OPTION, f"no descriptor is named {name!r}; use {', '.join(DESCRIPTORS)}"
            )
        values = DESCRIPTORS[name](view)
        features[name] = values if values.dtype == np.uint8 else values.astype(np.float32)
    return features
