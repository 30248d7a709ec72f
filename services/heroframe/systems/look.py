"""What is usual for one movie, so that its frames are judged against it and not against all movies."""

from collections.abc import Sequence

import cv2
import numpy as np

from heroframe.arrays import Array, FeatureSet, to_tensor, unit
from heroframe.features.tone import Tone
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look, Tensor

LOOK_FEATURES = ("dino", "text", "strokes", "tone", "sharpness", "character")
_FEWEST_FOR_WATERMARK = 3
_LARGEST_CAST = 128
_AROUND = np.ones((3, 3), np.uint8)


def look_of(described: Sequence[FeatureSet], tuning: Tuning) -> Look:
    """From frames with every one of `LOOK_FEATURES`."""
    return with_content(plain_look(described, _usable(described), tuning), described, tuning)


def plain_look(measured: Sequence[FeatureSet], weights: Array, tuning: Tuning) -> Look:
    """What needs no large network. Cards and black frames are no part of a look, so they should weigh little."""
    look = Look(
        highlight=_median([Tone(*features["tone"]).highlight for features in measured], weights),
        sharpness=_median([features["sharpness"][1] for features in measured], weights),
    )
    _mask(
        look.lettering,
        [row for row in measured if {"strokes", "lettering"} <= row.keys()],
        "lettering",
        tuning.watermark,
    )
    return look


def with_content(plain: Look, described: Sequence[FeatureSet], tuning: Tuning) -> Look:
    """With the movie's typical picture, its cast and its large watermark, from frames that differ from each other."""
    look = Look(centre=to_tensor(unit(np.average([row["dino"] for row in described], 0, _usable(described)))))
    look.MergeFrom(plain)
    if cast := [features["character"] for features in described if features["character"].any()]:
        look.cast.CopyFrom(to_tensor(np.array(cast[:: -(-len(cast) // _LARGEST_CAST)])))
    _mask(look.text, described, "text", tuning.watermark)
    return look


def _usable(described: Sequence[FeatureSet]) -> Array:
    return np.array([features.get("usable", [1])[0] + 1e-3 for features in described])


def _mask(field: Tensor, described: Sequence[FeatureSet], name: str, tuned: Tuning) -> None:
    """Sets `field` to the cells of a descriptor's map that hold a watermark, if any do."""
    if len(described) >= _FEWEST_FOR_WATERMARK:
        find = _watermark if name == "text" else _small_watermark
        cells = find(np.array([features[name] for features in described]), _fixed_strokes(described, tuned), tuned)
        if 0 < cells.mean() < tuned.largest:
            field.CopyFrom(to_tensor(cells))


def _fixed_strokes(described: Sequence[FeatureSet], tuned: Tuning) -> Array:
    """The pixels that show the very same stroke from start to end. Subtitles' strokes change."""
    thirds = np.array_split(np.array([features["strokes"] for features in described]), 3)
    relief = np.array([third.mean(axis=0, dtype=np.float32) - 1 for third in thirds])
    fixed: Array = (np.abs(relief).min(axis=0) > tuned.in_each_third) & (np.abs(relief.mean(axis=0)) > tuned.throughout)
    return fixed.astype(np.float32)


def _watermark(text: Array, fixed: Array, tuned: Tuning) -> Array:
    steady = cv2.resize(fixed, text.shape[:0:-1], interpolation=cv2.INTER_AREA) > tuned.strokes
    written = (
        np.min([cv2.dilate(third.mean(axis=0), _AROUND) for third in np.array_split(text, 3)], axis=0) > tuned.written
    )
    return cv2.dilate((steady & written).astype(np.float32), _AROUND)


def _small_watermark(lettering: Array, fixed: Array, tuned: Tuning) -> Array:
    """Tight, since subtitles may lie right beside it. A running timecode has no fixed strokes, but never leaves."""
    steady = cv2.resize(fixed, lettering.shape[:0:-1], interpolation=cv2.INTER_AREA)
    # The further a cell is from a fixed stroke, the more often it must hold writing.
    places = [steady > tuned.strokes, cv2.dilate(steady, _AROUND) > tuned.strokes]
    needed = np.select(places, [tuned.on_strokes, tuned.beside_strokes], tuned.elsewhere)
    return ((lettering > 0.5).mean(axis=0) > needed).astype(np.float32)  # type: ignore[no-any-return]


def _median(values: Sequence[float], weights: Array) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
