"""What is usual for one movie, so that its frames are judged against it and not against all movies."""

from collections.abc import Sequence

import cv2
import numpy as np

from heroframe.arrays import Array, FeatureSet, to_tensor, unit
from heroframe.features.tone import Tone
from heroframe.v1.stages_pb2 import Look

# What the small network adds to a sample.
GLANCE_FEATURES = ("dino", "glance", "text", "faces")
LOOK_FEATURES = ("dino", "text", "tone", "sharpness")
_FEWEST_FOR_WATERMARK = 4
# Text over more of the picture than this is the movie's content, as in a reel of credits.
_LARGEST_WATERMARK = 0.2


def look_of(glanced: Sequence[FeatureSet]) -> Look:
    # Cards and black frames are no part of a movie's look.
    weights = np.array([features.get("glance", [1])[0] for features in glanced]) + 1e-3
    look = Look(
        centre=to_tensor(unit(np.average([features["dino"] for features in glanced], 0, weights))),
        highlight=_median([Tone(*features["tone"]).highlight for features in glanced], weights),
        sharpness=_median([features["sharpness"][1] for features in glanced], weights),
    )
    if len(glanced) >= _FEWEST_FOR_WATERMARK:
        always = np.quantile([features["text"] for features in glanced], 0.3, axis=0) > 0.25
        if 0 < always.mean() < _LARGEST_WATERMARK:
            look.text.CopyFrom(to_tensor(cv2.dilate(always.astype(np.float32), np.ones((3, 3)))))
    return look


def _median(values: Sequence[float], weights: Array) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
