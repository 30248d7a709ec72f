"""What is usual for one movie, so that its frames are judged against it and not against all movies."""

from collections.abc import Sequence

import cv2
import numpy as np

from heroframe.arrays import Array, FeatureSet, to_tensor, unit
from heroframe.features.tone import Tone
from heroframe.v1.stages_pb2 import Look

# What the small network adds to a sample.
GLANCE_FEATURES = ("dino", "glance", "text", "strokes", "faces", "character", "composition")
LOOK_FEATURES = ("dino", "text", "strokes", "tone", "sharpness", "character")
_FEWEST_FOR_WATERMARK = 3
_LARGEST_CAST = 128
_AROUND = np.ones((3, 3), np.uint8)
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
        fixed = _fixed_strokes(glanced)
        for name, find in (("text", _watermark), ("lettering", _small_watermark)):
            if name in glanced[0]:
                cells = find(np.array([features[name] for features in glanced]), fixed)
                if 0 < cells.mean() < _LARGEST_WATERMARK:
                    getattr(look, name).CopyFrom(to_tensor(cells))
    return look


def _fixed_strokes(glanced: Sequence[FeatureSet]) -> Array:
    """The pixels that show the very same stroke from start to end. Subtitles' strokes change."""
    thirds = np.array_split(np.array([features["strokes"] for features in glanced]), 3)
    relief = np.array([third.mean(axis=0, dtype=np.float32) - 1 for third in thirds])
    fixed: Array = (np.abs(relief).min(axis=0) > 0.5) & (np.abs(relief.mean(axis=0)) > 0.6)
    return fixed.astype(np.float32)


def _watermark(text: Array, fixed: Array) -> Array:
    steady = cv2.resize(fixed, text.shape[:0:-1], interpolation=cv2.INTER_AREA) > 0.015
    written = np.min([cv2.dilate(third.mean(axis=0), _AROUND) for third in np.array_split(text, 3)], axis=0) > 0.05
    return cv2.dilate((steady & written).astype(np.float32), _AROUND)


def _small_watermark(lettering: Array, fixed: Array) -> Array:
    """Tight, since subtitles may lie right beside it. A running timecode has no fixed strokes, but never leaves."""
    steady = cv2.resize(fixed, lettering.shape[:0:-1], interpolation=cv2.INTER_AREA)
    # The further a cell is from a fixed stroke, the more often it must hold writing.
    needed = np.select([steady > 0.015, cv2.dilate(steady, _AROUND) > 0.015], [0.15, 0.45], 0.85)
    return ((lettering > 0.5).mean(axis=0) > needed).astype(np.float32)  # type: ignore[no-any-return]


def _median(values: Sequence[float], weights: Array) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
