"""Cuts, fades and dissolves, seen by comparing neighbouring frames."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from heroframe.arrays import Array, Picture
from heroframe.media.frame import Frame
from heroframe.media.reader import EPSILON
from heroframe.v1.result_pb2 import TimeRange

# A cut changes the picture this much, and this many times more than the frames beside it do.
CUT_CHANGE = 0.3
_CUT_RATIO = 2.5
# Outlines that differ by less than the first are one picture; by less than the second, plainly one shot.
SAME_PICTURE_CHANGE, SAME_SHOT_CHANGE = 0.12, 0.4
_FADE_SECONDS = 0.2
_BLANK_LEVELS = 1.5
_UNEXPLAINED, _ONE_WAY = 0.25, 0.7


@dataclass(frozen=True)
class Glimpse:
    """What is kept of a frame to compare it with its neighbours."""

    time_seconds: float
    outline: Array
    grey: Array
    blank: bool

    @classmethod
    def of(cls, frame: Frame) -> "Glimpse":
        small = frame.thumbprint()
        grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
        return cls(frame.time_seconds, outline(small), grey, bool(cv2.meanStdDev(grey)[1] < _BLANK_LEVELS))


def outline(picture: Picture) -> Array:
    return cv2.resize(picture, (24, 18), interpolation=cv2.INTER_AREA)


def change(a: Array, b: Array) -> float:
    """How far two small pictures differ for their contrast: 0 for equal, about 1 for unrelated."""
    contrast = sum(float(cv2.meanStdDev(picture)[1].mean()) for picture in (a, b)) / 2
    return cv2.norm(a, b, cv2.NORM_L1) / a.size / (contrast + 3)


def distinct(outlines: Sequence[Array], least_change: float) -> list[int]:
    """The indices of those that differ this much from every earlier one that does."""
    kept: list[int] = []
    for index, picture in enumerate(outlines):
        if all(change(picture, outlines[other]) >= least_change for other in kept):
            kept.append(index)
    return kept


def cuts(glimpses: Iterable[Glimpse], frame_seconds: float) -> Iterator[TimeRange]:
    """Each cut, from the end of the frame before it to the frame after it. Reads one frame ahead."""
    before, pending = 0.0, None
    for earlier, later in pairwise(glimpses):
        now = change(earlier.outline, later.outline)
        if pending and pending[1] > _CUT_RATIO * min(now, CUT_CHANGE):
            yield pending[0]
        pending, end = None, later.time_seconds
        cut = TimeRange(start_seconds=min(earlier.time_seconds + frame_seconds, end), end_seconds=end)
        if now > max(CUT_CHANGE, _CUT_RATIO * min(before, CUT_CHANGE)):
            pending = cut, now
        elif earlier.blank != later.blank:  # A fade through a plain colour parts two shots as a cut does.
            yield cut
        before = now
    if pending:
        yield pending[0]


def same_shot(glimpses: Sequence[Glimpse], found: Sequence[TimeRange], time: float) -> list[Glimpse]:
    """The glimpses that no cut parts from `time`."""
    starts = [cut.end_seconds for cut in found]
    return [g for g in glimpses if bisect_right(starts, g.time_seconds) == bisect_right(starts, time)]


def is_fading(shot: Sequence[Glimpse], time: float) -> bool:
    """Whether, around `time`, one picture is being mixed into another or into a plain colour."""
    times = [glimpse.time_seconds for glimpse in shot] or [time]
    start = max(min(time - _FADE_SECONDS, times[-1] - 2 * _FADE_SECONDS), times[0])
    span = shot[bisect_left(times, start - EPSILON) : bisect_left(times, start + 2 * _FADE_SECONDS + EPSILON)]
    if len(span) < 3:
        return False
    first, middle, last = span[0], span[len(span) // 2], span[-1]
    pace = 2 * _FADE_SECONDS / (last.time_seconds - first.time_seconds)
    a, b, c = (glimpse.grey.astype(np.float32) for glimpse in (first, middle, last))
    # A fade scales contrast and keeps the picture.
    weak, strong = sorted((float(a.std()) + 1, float(c.std()) + 1))
    alike = float(((a - a.mean()) * (c - c.mean())).mean()) / (weak * strong)
    # An old print's flicker does so too, but up and down.
    steady = strong - weak > _ONE_WAY * np.abs(np.diff([glimpse.grey.std() for glimpse in span])).sum()
    if np.log(strong / weak) * pace > 0.15 and steady and (alike > 0.75 or weak < 4):
        return True
    # In a dissolve the middle frame is a mix of the outer two; under motion it is not.
    share = float(((b - a) * (c - a)).sum() / (((c - a) ** 2).sum() + 1))
    residue = float(np.abs(a + share * (c - a) - b).mean() / (np.abs(c - a).mean() + 1e-6))
    mixed = 0.15 < share < 0.85 and residue < 0.2 and change(first.grey, last.grey) * pace > 0.15
    # A logo keeps the contrast up through a fade, but the picture's level still falls as fast.
    dim, bright = sorted((float(a.mean()) + 1, float(c.mean()) + 1))
    return mixed and (np.log(bright / dim) * pace > 0.15 or not _is_relit(a, c))


def _is_relit(before: Array, after: Array) -> bool:
    """Whether a change of light explains a change: each level has moved along one curve, and no new picture shows."""
    levels, moves = before.ravel() / 255, (after - before).ravel()
    powers = np.vander(levels, 4)
    unexplained = moves - powers @ np.linalg.lstsq(powers, moves)[0]
    return bool(np.abs(unexplained).mean() < _UNEXPLAINED * np.abs(moves).mean())
