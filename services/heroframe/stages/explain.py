"""Explain, on request: which parts of each pick its score rests on, found by blurring each in turn."""

from functools import partial

import cv2
import numpy as np

from heroframe.arrays import Array, FeatureSet, Picture, logit, unpack
from heroframe.features.shot import is_of_shot
from heroframe.media import bars
from heroframe.media.reader import open_reader
from heroframe.media.source import Source
from heroframe.models import Models, features_used, fuse_opinions, score_features
from heroframe.parallel import in_parallel
from heroframe.v1.result_pb2 import HeatMap, Result
from heroframe.v1.stages_pb2 import Candidates, Look, Plan

_MOST_FRAMES = 10


def explain(source: Source, plan: Plan, scored: Candidates, result: Result, models: Models) -> Result:
    by_time = {candidate.time_seconds: candidate for candidate in scored.candidates}
    picks = [frame for frame in result.frames[:_MOST_FRAMES] if frame.time_seconds in by_time]
    with open_reader(source, plan.track) as reader:
        for frame in sorted(picks, key=lambda frame: frame.time_seconds):
            candidate = by_time[frame.time_seconds]
            picture = bars.crop(reader.shown_at(frame.time_seconds).picture(), candidate.bars)
            rows, columns = (4, 6) if picture.shape[1] >= picture.shape[0] else (6, 4)
            # Two cells by two at a time, since a face is still a face with one cell gone.
            corners = np.eye((rows - 1) * (columns - 1)).reshape(-1, rows - 1, columns - 1)
            windows = np.array([np.pad(corner, ((0, 1), (0, 1))) for corner in corners])
            windows += np.roll(windows, 1, axis=1)
            windows += np.roll(windows, 1, axis=2)
            judge = partial(_log_odds, unpack(candidate.features), scored.look, models)
            whole, *others = in_parallel(judge, [picture, *(_without(picture, window) for window in windows)])
            drops = np.tensordot(whole - np.array(others), windows, 1) / windows.sum(axis=0)
            frame.heat_map.CopyFrom(HeatMap(columns=columns, drops=drops.ravel().round(3)))
    return result


def _without(picture: Picture, window: Array) -> Picture:
    """With hard edges: a gradual mix would be taken for a dissolve, wherever it lay."""
    size = picture.shape[1::-1]
    haze = cv2.resize(cv2.resize(picture, (6, 6), interpolation=cv2.INTER_AREA), size)
    return np.where(cv2.resize(window, size, interpolation=cv2.INTER_NEAREST_EXACT)[..., None], haze, picture)


def _log_odds(known: FeatureSet, look: Look, models: Models, picture: Picture) -> float:
    """The heads run here, since an extractor may be on a machine that reaches no scorer."""
    names = [name for name in features_used(models.bundle) if not is_of_shot(name)]
    features = known | (models.describe([picture], names)[0] if names else {})
    return float(logit(fuse_opinions(models.bundle, score_features(models.bundle, features, look))))
