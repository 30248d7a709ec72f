"""Descriptors of a whole shot. `pooled:NAME` is a picture's descriptor, averaged over the shot."""

from collections.abc import Callable, Sequence

import numpy as np

from heroframe.arrays import FeatureSet, Picture
from heroframe.features.shot import face_tracks, mfcc, motion
from heroframe.media.clips import Clip

POOLED = "pooled:"
# Each takes the clip and, if it names a picture's descriptor here, that one's values along the shot.
SHOT_DESCRIPTORS = {
    "motion": (None, lambda clip, along: motion.describe(clip.glimpses)),
    "mfcc": (None, lambda clip, along: mfcc.describe(clip.sound())),
    "face_tracks": ("faces", lambda clip, along: face_tracks.describe(along)),
}


def is_of_shot(name: str) -> bool:
    return name in SHOT_DESCRIPTORS or name.startswith(POOLED)


def describe(
    clip: Clip, names: Sequence[str], describe_pictures: Callable[[Sequence[Picture], Sequence[str]], list[FeatureSet]]
) -> FeatureSet:
    ways = {
        name: SHOT_DESCRIPTORS.get(name, (name.removeprefix(POOLED), lambda clip, along: np.mean(along, axis=0)))
        for name in names
    }
    needed = sorted({inner for inner, _ in ways.values() if inner})
    seen = describe_pictures(clip.pictures, needed) if needed else []
    return {
        name: way(clip, [one[inner] for one in seen if inner]).astype(np.float32) for name, (inner, way) in ways.items()
    }
