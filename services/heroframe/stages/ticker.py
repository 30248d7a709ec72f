"""Part of plan: a ticker that runs throughout. If the survey saw it, it would count against every frame."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from heroframe.arrays import Array, Picture
from heroframe.features import lettering
from heroframe.media.reader import Reader, open_reader
from heroframe.media.source import Source
from heroframe.runtime.bundle import Bundle
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Bars, Plan

# Places in the window. Most movies are cleared by the first few.
_PLACES, _FIRST_LOOKS = (0.5, 0.25, 0.75, 0.1, 0.9, 0.35, 0.65, 0.2, 0.8, 0.45, 0.55), 3
_STEP_SECONDS = 0.4
# In cells of the lettering's map: how far from the top or bottom it may lie, and how near a side its words must come.
_ROWS, _MARGIN = 5, 3
# A line is written across this share of the width, in this share of the frames.
_LINE, _OFTEN = 0.3, 0.35
# Its band's edge is a step of so many levels along the first share of the width, and has detail along under the second.
_STEP, _ALONG, _PLAIN = 10, 0.7, 0.15
# Its words change: this share of the line's pixels differ by so many levels from one frame to another.
_CHANGED_SHARE, _CHANGED = 0.15, 50


def find_ticker(source: Source, plan: Plan, bundle: Bundle) -> Bars:
    with open_reader(source, plan.track) as reader:
        looks = ((p, _written(p, bundle)) for p in _pictures(reader, plan.window))
        seen = list(islice(looks, _FIRST_LOOKS))
        if not any(_lines(cells[::way]).any() for _, cells in seen for way in (1, -1)):
            return Bars()
        seen += looks
    alike = [(picture, cells) for picture, cells in seen if picture.shape == seen[0][0].shape]
    pictures, written = (np.array(some) for some in zip(*alike, strict=True))
    # A band at the top whose words only change is a slide's heading.
    return Bars(
        top=_depth(pictures, written, paged=False), bottom=_depth(pictures[:, ::-1], written[:, ::-1], paged=True)
    )


def _pictures(reader: Reader, window: TimeRange) -> Iterator[Picture]:
    """Keyframes, which are cheap. Where places share one, the frames soon after it stand in."""
    taken: list[float] = []
    for place in _PLACES:
        keyframe = reader.keyframe_before(window.start_seconds + place * (window.end_seconds - window.start_seconds))
        time = keyframe + _STEP_SECONDS * taken.count(keyframe)
        taken.append(keyframe)
        if (
            frame := reader.keyframe(time)
            if time == keyframe
            else next(reader.frames(time, time + 1, coarse=True), None)
        ):
            yield frame.picture()


def _written(picture: Picture, bundle: Bundle) -> Array:
    return lettering.measure(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), bundle) > 0.5


def _lines(written: Array) -> Array:
    """Whether each of the first rows holds a line that reaches a side, as no subtitle does."""
    rows = written[..., :_ROWS, :]
    return (rows.mean(axis=-1) > _LINE) & (rows[..., :_MARGIN].any(axis=-1) | rows[..., -_MARGIN:].any(axis=-1))  # type: ignore[no-any-return]


def _depth(pictures: Array, written: Array, *, paged: bool) -> float:
    """Of a ticker at the top of these. One that is `paged` need not crawl, if it has a band."""
    rows = np.flatnonzero(_lines(written).mean(axis=0) > _OFTEN)
    if not len(rows):
        return 0
    (_, height, *_), cells, line = pictures.shape, written.shape[1], written[:, rows[-1]]
    crawls = (line[:, :_MARGIN].any(axis=1) & line[:, -_MARGIN:].any(axis=1)).mean() > _OFTEN
    first, after, last = (round((rows[-1] + more) / cells * height) for more in (0, 1, 3))
    if not (edges := first + _band_edges(pictures[:, first : last + 2].astype(np.int16))).size:
        return float(rows[-1] + 1.5) / cells if crawls else 0
    words = pictures[:, max(first - (after - first) // 2, 0) : max(min(after, edges[-1] - 1), 1)]
    changed = (np.ptp(words, axis=0).max(axis=2) > _CHANGED).mean() > _CHANGED_SHARE
    return float(edges[-1] + 2) / height if changed and (crawls or paged) else 0


def _band_edges(strips: Array) -> Array:
    """The rows from which a straight step leads down. Unlike the edge of a line of letters, they are plain."""
    stepped = np.abs(strips[:, 2:] - strips[:, :-2]).max(axis=3) > _STEP
    busy = np.abs(np.diff(strips[:, :-2], axis=2)).max(axis=3) > 2 * _STEP
    along, lettered = (np.median(marks.mean(axis=2), axis=0) for marks in (stepped, busy))
    return np.flatnonzero((along > _ALONG) & (lettered < _PLAIN))
