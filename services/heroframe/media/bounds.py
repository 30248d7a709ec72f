"""Settles where a shot starts and ends, by decoding the gaps between samples that might hold a cut."""

from collections.abc import Iterable

from heroframe.media.reader import EPSILON, Reader
from heroframe.media.shots import Glimpse, cuts
from heroframe.times import span
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Extent


def find_bounds(reader: Reader, time: float, known: Extent) -> TimeRange:
    """The shot around `time`. Each way, it looks into one doubt after another until it meets a cut."""
    later = [doubt for doubt in known.doubts if doubt.end_seconds > time + EPSILON]
    earlier = [doubt for doubt in reversed(known.doubts) if doubt.end_seconds <= time + EPSILON]
    ends = (cut.start_seconds for gap in later for cut in _cuts_in(reader, gap, time))
    starts = (cut.end_seconds for gap in earlier for cut in reversed(list(_cuts_in(reader, gap, 0))))
    start, end = next(starts, known.widest.start_seconds), next(ends, known.widest.end_seconds)
    return span(min(start, time), max(end, time + reader.frame_seconds))


def _cuts_in(reader: Reader, gap: TimeRange, after: float) -> Iterable[TimeRange]:
    frames = reader.frames(max(gap.start_seconds, after), gap.end_seconds + 3 * EPSILON, coarse=True)
    return cuts(map(Glimpse.of, frames), reader.frame_seconds)
