"""Descriptors: each turns one picture into numbers. A new one is a file here and a line in the table."""

from collections.abc import Callable, Iterable

import numpy as np

from heroframe.arrays import Array, FeatureSet
from heroframe.errors import invalid
from heroframe.features import (
    aesthetics,
    character,
    colour,
    colour_moments,
    composition,
    edge_histogram,
    embeddings,
    expression,
    faces,
    gist,
    hog,
    hsv,
    lbp,
    lettering,
    naturalness,
    portraits,
    saliency_moments,
    screen,
    setting,
    sharpness,
    shot,
    sift,
    strokes,
    text,
    tone,
    wavelet,
)
from heroframe.features.view import View
from heroframe.media.shots import outline

PIXELS_SIDE = 160
DESCRIPTORS: dict[str, Callable[[View], Array]] = {
    "tone": lambda view: tone.measure(view.grey()),
    "sharpness": lambda view: sharpness.measure(view.grey()),
    "colour": lambda view: colour.measure(view.picture),
    "composition": composition.describe,
    "faces": faces.describe,
    "portraits": portraits.describe,
    "face_measures": portraits.measure,
    "expression": expression.describe,
    "character": character.describe,
    "saliency": composition.saliency_map,
    "sensitive": embeddings.sensitive,
    "text": text.describe,
    "lettering": lambda view: lettering.measure(view.grey(), view.bundle),
    "strokes": lambda view: strokes.measure(view.grey()),
    "outline": lambda view: outline(view.picture),
    "screen": screen.describe,
    "dino": embeddings.dino,
    "siglip": embeddings.siglip,
    "usable": embeddings.usable,
    "card": embeddings.card,
    "line_up": embeddings.line_up,
    "setting": setting.describe,
    "siglip_full": embeddings.siglip_full,
    "classes": embeddings.classes,
    "concepts": embeddings.concepts,
    "hsv": hsv.describe,
    "hog": hog.describe,
    "lbp": lbp.describe,
    "gist": gist.describe,
    "sift": sift.describe,
    "colour_moments": colour_moments.describe,
    "wavelet": wavelet.describe,
    "edge_histogram": edge_histogram.describe,
    "saliency_moments": saliency_moments.describe,
    "aesthetics": aesthetics.describe,
    "naturalness": naturalness.describe,
    "pixels": lambda view: view.square(PIXELS_SIDE, grey=False),
}


def describe(view: View, names: Iterable[str]) -> FeatureSet:
    features = {}
    for name in names:
        if shot.is_of_shot(name):
            raise invalid(f"the bundle uses {name}, which needs a movie and not a still")
        if name not in DESCRIPTORS:
            raise invalid(f"no descriptor is named {name!r}; use {', '.join(DESCRIPTORS)}")
        values = DESCRIPTORS[name](view)
        features[name] = values if values.dtype == np.uint8 else values.astype(np.float32)
    return features
