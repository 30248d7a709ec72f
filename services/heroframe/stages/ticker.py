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
from heroframe.times import subtract
from heroframe.v1.stages_pb2 import Bars, Plan

# Places in what is searched. Most movies are cleared by the first few.
_PLACES, _FIRST_LOOKS = (0.5, 0.25, 0.75, 0.1, 0.9, 0.35, 0.65, 0.2, 0.8, 0.45, 0.55), 3
# In a smaller picture nothing can be read.
_SMALLEST_SIDE = 64
_BLACK = 20
_STEP_SECONDS, _LATER_SECONDS = 0.4, 0.15
# In cells of the lettering's map: how far from the top or bottom it may lie, and how near a side its words must come.
_ROWS, _MARGIN = 5, 3
# A line is written across this share of the width, in this share of the frames.
_LINE, _OFTEN = 0.3, 0.35
# Its band's edge is a step of so many levels along the first share of the width, and has detail along under the second.
_STEP, _ALONG, _PLAIN = 10, 0.7, 0.15
# Its words change: this share of the line's pixels differ by so many levels from one frame to another.
_CHANGED_SHARE, _CHANGED = 0.15, 50
# It crawls if a shift, of up to this share of the width, matches it this much better than none.
_FURTHEST, _BETTER = 0.15, 0.3


def find_ticker(source: Source, plan: Plan, bundle: Bundle) -> Bars:
    with open_reader(source, plan.track) as reader:
        looks = ((time, picture, _written(picture, bundle)) for time, picture in _looks(reader, plan))
        seen = list(islice(looks, _FIRST_LOOKS))
        if not any(_lines(cells[::way]).any() for *_, cells in seen for way in (1, -1)):
            return Bars()
        seen += looks
        pairs, maps = [], []
        for time, picture, cells in sorted(seen, key=lambda look: look[0]):
            later = next(reader.frames(time + _LATER_SECONDS, time + 1), None)
            pair = [picture, _between_bars(later.picture()) if later else picture]
            if pair[0].shape == pair[1].shape == seen[0][1].shape:
                pairs.append(pair)
                maps.append(cells)
    if not pairs or min(seen[0][1].shape[:2]) < _SMALLEST_SIDE:
        return Bars()
    pictures, written = np.array(pairs), np.array(maps)
    # A band at the top whose words only change is a slide's heading.
    top = _depth(pictures, written, paged=False)
    return Bars(top=top, bottom=_depth(pictures[:, :, ::-1], written[:, ::-1], paged=True))


def _looks(reader: Reader, plan: Plan) -> Iterator[tuple[float, Picture]]:
    """At keyframes, which are cheap. Where places share one, the frames soon after it stand in."""
    parts, taken = subtract(plan.window, plan.skipped), list[float]()
    ends = np.cumsum([part.end_seconds - part.start_seconds for part in parts])
    for place in np.multiply(_PLACES, ends[-1]):
        index = int(np.searchsorted(ends, place))
        keyframe = reader.keyframe_before(parts[index].end_seconds - (ends[index] - place))
        start = max(keyframe, parts[index].start_seconds)
        time = start + _STEP_SECONDS * taken.count(start)
        taken.append(start)
        frames = reader.frames(time, min(time + 1, parts[index].end_seconds), coarse=True)
        if time < parts[index].end_seconds and (
            frame := reader.keyframe(time) if time == keyframe else next(frames, None)
        ):
            yield frame.time_seconds, _between_bars(frame.picture())


def _between_bars(picture: Picture) -> Picture:
    """Stretched to the full width again, since a ticker may end at a pillarbox."""
    lit = np.flatnonzero((picture[::4].max(axis=2) > _BLACK).mean(axis=0) > 0.05)
    bar = min(lit[0], picture.shape[1] - 1 - lit[-1]) if len(lit) else 0
    return cv2.resize(picture[:, bar : picture.shape[1] - bar], picture.shape[1::-1])  # type: ignore[return-value]


def _written(picture: Picture, bundle: Bundle) -> Array:
    return lettering.measure(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), bundle) > 0.5


def _lines(written: Array) -> Array:
    """Whether each of the first rows holds a line that reaches a side, as no subtitle does."""
    rows = written[..., :_ROWS, :]
    return (rows.mean(axis=-1) > _LINE) & (rows[..., :_MARGIN].any(axis=-1) | rows[..., -_MARGIN:].any(axis=-1))  # type: ignore[no-any-return]


def _depth(pairs: Array, written: Array, *, paged: bool) -> float:
    """Of a ticker at the top of these pairs of pictures. One that is `paged` need not crawl, if it has a band."""
    rows = np.flatnonzero(_lines(written).mean(axis=0) > _OFTEN).tolist()
    if not rows:
        return 0
    pictures, height, cells = pairs[:, 0], pairs.shape[2], written.shape[1]

    def line_at(row: float) -> int:
        return max(round(row / cells * height), 0)

    crawls = any(np.mean([_has_moved(*pair[:, line_at(r) : line_at(r + 1)]) for pair in pairs]) > _OFTEN for r in rows)
    first = line_at(rows[-1])
    if not (edges := first + _band_edges(pictures[:, first : line_at(rows[-1] + 3) + 2].astype(np.int16))).size:
        return float(rows[-1] + 1.5) / cells if crawls else 0
    words = pictures[:, line_at(rows[-1] - 0.5) : max(min(line_at(rows[-1] + 1), edges[-1] - 1), first + 1)]
    changed = (np.ptp(words, axis=0).max(axis=2) > _CHANGED).mean() > _CHANGED_SHARE
    return float(edges[-1] + 2) / height if crawls or (paged and changed) else 0


def _has_moved(before: Array, after: Array) -> bool:
    a, b = (np.diff(strip.mean(axis=2, dtype=np.float32), axis=1) for strip in (before, after))
    reach = max(round(_FURTHEST * a.shape[1]), 1)
    matches = cv2.matchTemplate(b, a[:, reach:-reach], cv2.TM_CCOEFF_NORMED)[0]
    return bool(matches.max() > matches[reach] + _BETTER)


def _band_edges(strips: Array) -> Array:
    """The rows from which a straight step leads down. Unlike the edge of a line of letters, they are plain."""
    stepped = np.abs(strips[:, 2:] - strips[:, :-2]).max(axis=3) > _STEP
    busy = np.abs(np.diff(strips[:, :-2], axis=2)).max(axis=3) > 2 * _STEP
    along, lettered = (np.median(marks.mean(axis=2), axis=0) for marks in (stepped, busy))
    return np.flatnonzero((along > _ALONG) & (lettered < _PLAIN))
