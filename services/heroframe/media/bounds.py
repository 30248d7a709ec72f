"""Settles where a shot starts and ends, by decoding the gaps between samples that might hold a cut."""

from collections.abc import Iterator

from heroframe.media.frame import Frame
from heroframe.media.reader import EPSILON, Reader
from heroframe.media.shots import SAME_SHOT_CHANGE, Glimpse, change, cuts
from heroframe.times import span
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Extent

# Two frames that look alike and lie this close have no other shot between them.
_NEAR_SECONDS = 2


def find_bounds(reader: Reader, frame: Frame, known: Extent) -> TimeRange:
    """The shot around a frame. Each way, it looks into one doubt after another until it meets a cut."""
    time, inside = frame.time_seconds, Glimpse.of(frame)
    later = [doubt for doubt in known.doubts if doubt.end_seconds > time + EPSILON]
    earlier = [doubt for doubt in reversed(known.doubts) if doubt.end_seconds <= time + EPSILON]
    ends = (cut.start_seconds for gap in later for cut in cuts(_glimpses(reader, gap, inside), reader.frame_seconds))
    starts = (cut.end_seconds for gap in earlier if (cut := _last_cut(reader, gap, inside)))
    # The end comes first, since the reader stands just past the frame.
    end, start = next(ends, known.widest.end_seconds), next(starts, known.widest.start_seconds)
    return span(min(start, time), max(end, time + reader.frame_seconds))


def _last_cut(reader: Reader, gap: TimeRange, inside: Glimpse) -> TimeRange | None:
    """It stops early at a cut that leads to a picture like the one inside the shot."""
    latest, last = inside, None
    for last in cuts(((latest := glimpse) for glimpse in _glimpses(reader, gap, inside)), reader.frame_seconds):
        near = gap.end_seconds - last.end_seconds < _NEAR_SECONDS
        if near and change(latest.outline, inside.outline) < SAME_SHOT_CHANGE:
            break
    return last


def _glimpses(reader: Reader, gap: TimeRange, inside: Glimpse) -> Iterator[Glimpse]:
    """Of a gap, or of its part from `inside` on. Going back for that frame would mean decoding from the keyframe."""
    start = gap.start_seconds
    if start - EPSILON < inside.time_seconds < gap.end_seconds - EPSILON:
        start = inside.time_seconds + 3 * EPSILON
        yield inside
    ends_inside = abs(gap.end_seconds - inside.time_seconds) < EPSILON
    yield from map(Glimpse.of, reader.frames(start, gap.end_seconds + 3 * EPSILON * (not ends_inside), coarse=True))
    if ends_inside:  # Coarse decoding might have left it out.
        yield inside
