"""Settles where a shot starts and ends, by decoding the gaps between samples that might hold a cut."""

from collections.abc import Iterable
from itertools import chain

from heroframe.media.frame import Frame
from heroframe.media.reader import EPSILON, Reader
from heroframe.media.shots import Glimpse, cuts
from heroframe.times import span
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Extent


def find_bounds(reader: Reader, frame: Frame, known: Extent) -> TimeRange:
    """The shot around a frame. Each way, it looks into one doubt after another until it meets a cut."""
    time = frame.time_seconds

    def cuts_in(gap: TimeRange) -> Iterable[TimeRange]:
        # The reader stands just past the frame, and going back for it would mean decoding from the keyframe.
        from_frame = gap.start_seconds - EPSILON < time < gap.end_seconds - EPSILON
        start = time + 3 * EPSILON if from_frame else gap.start_seconds
        frames = chain([frame] * from_frame, reader.frames(start, gap.end_seconds + 3 * EPSILON, coarse=True))
        return cuts(map(Glimpse.of, frames), reader.frame_seconds)

    later = [doubt for doubt in known.doubts if doubt.end_seconds > time + EPSILON]
    earlier = [doubt for doubt in reversed(known.doubts) if doubt.end_seconds <= time + EPSILON]
    ends = (cut.start_seconds for gap in later for cut in cuts_in(gap))
    starts = (cut.end_seconds for gap in earlier for cut in reversed(list(cuts_in(gap))))
    end, start = next(ends, known.widest.end_seconds), next(starts, known.widest.start_seconds)
    return span(min(start, time), max(end, time + reader.frame_seconds))
