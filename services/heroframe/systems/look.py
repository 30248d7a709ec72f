"""What is usual for one movie, so that its frames are judged against it and not against all movies."""

from collections.abc import Sequence

import cv2
import numpy as np

from heroframe.arrays import Array, FeatureSet, to_tensor, unit
from heroframe.features.text import MAP_SIZE
from heroframe.features.tone import Tone
from heroframe.v1.stages_pb2 import Look

# What the small network adds to a sample.
GLANCE_FEATURES = ("dino", "glance", "text", "strokes", "faces", "character", "composition")
LOOK_FEATURES = ("dino", "text", "strokes", "tone", "sharpness", "character")
_FEWEST_FOR_WATERMARK = 3
_LARGEST_CAST = 128
# Text over more of the picture than this is the movie's content, as in a reel of credits.
_LARGEST_WATERMARK = 0.35


def look_of(glanced: Sequence[FeatureSet]) -> Look:
    # Cards and black frames are no part of a movie's look.
    weights = np.array([features.get("glance", [1])[0] for features in glanced]) + 1e-3
    look = Look(
        centre=to_tensor(unit(np.average([features["dino"] for features in glanced], 0, weights))),
        highlight=_median([Tone(*features["tone"]).highlight for features in glanced], weights),
        sharpness=_median([features["sharpness"][1] for features in glanced], weights),
    )
    if cast := [features["character"] for features in glanced if np.any(features.get("character", 0))]:
        look.cast.CopyFrom(to_tensor(np.array(cast[:: -(-len(cast) // _LARGEST_CAST)])))
    if len(glanced) >= _FEWEST_FOR_WATERMARK:
        watermark = _watermark(glanced)
        if 0 < watermark.mean() < _LARGEST_WATERMARK:
            look.text.CopyFrom(to_tensor(watermark))
    return look


def _watermark(glanced: Sequence[FeatureSet]) -> Array:
    """The cells that show text, and the very same strokes, from start to end. Subtitles' strokes change."""
    thirds = np.array_split(np.array([features["strokes"] for features in glanced]), 3)
    fixed = np.abs([third.mean(axis=0, dtype=np.float32) - 1 for third in thirds]).min(axis=0) > 0.5
    fixed &= np.abs(np.mean([third.mean(axis=0, dtype=np.float32) - 1 for third in thirds], axis=0)) > 0.6
    around = np.ones((3, 3), np.uint8)
    steady = cv2.resize(fixed.astype(np.float32), MAP_SIZE, interpolation=cv2.INTER_AREA) > 0.015
    text = np.array_split(np.array([features["text"] for features in glanced]), 3)
    written = np.min([cv2.dilate(third.mean(axis=0), around) for third in text], axis=0) > 0.05
    return cv2.dilate((steady & written).astype(np.float32), around)


def _median(values: Sequence[float], weights: Array) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
