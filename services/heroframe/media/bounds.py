"""Widens what is known of a shot up to its cuts, decoding as little as it can."""

from bisect import bisect_right
from collections.abc import Iterator

from heroframe.media.frame import Frame
from heroframe.media.reader import EPSILON, Reader
from heroframe.media.shots import Glimpse, alike, cuts
from heroframe.times import span
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Extent

# Two frames that look alike and lie this close have no other shot between them.
_LEAP_SECONDS = 2.6
# A cut shows only against a few frames on each side.
_MARGIN_FRAMES = 4
_WATCHED = 0.3
_FURTHEST_BACK = 5


def find_bounds(reader: Reader, frame: Frame, known: Extent, reach: float) -> TimeRange:
    """The shot around `frame`, looking at most `reach` seconds past what is known, each way.

    Leaping from keyframe to keyframe is cheap. Watching every frame is not, so it may take only part of the reach.
    """
    inside = Glimpse.of(frame)
    start, end = known.range.start_seconds, known.range.end_seconds
    if not known.end_found:
        end = _find_end(reader, inside, end, min(end + reach, reader.track.movie.duration_seconds), _WATCHED * reach)
    if not known.start_found:
        start = _find_start(reader, inside, start, max(start - reach, 0), _WATCHED * reach)
    return span(start, end)


def _find_end(reader: Reader, inside: Glimpse, end: float, limit: float, allowance: float) -> float:
    keyframes, step = reader.track.keyframes, reader.frame_seconds
    while end < limit - EPSILON and allowance > 0:
        index = bisect_right(keyframes, end - step / 2)
        goal = keyframes[index] if index < len(keyframes) else limit
        if index < len(keyframes) and (further := _leap(reader, inside, goal, goal - end)):
            inside, end = further, further.time_seconds + step
            continue
        origin = max(end - _MARGIN_FRAMES * step, reader.keyframe_before(end - step / 2))
        seen: list[Glimpse] = []
        for cut in cuts(_glimpses(reader, origin, min(goal + 1.5 * step, limit), seen), step):
            if cut.end_seconds > inside.time_seconds:
                return max(cut.start_seconds, end)
        allowance -= goal - end
        inside, end = seen[-1] if seen else inside, min(goal + step, limit)
    return end


def _find_start(reader: Reader, inside: Glimpse, start: float, limit: float, allowance: float) -> float:
    step = reader.frame_seconds
    while start > limit + EPSILON and allowance > 0:
        goal = reader.keyframe_before(start - step)
        if further := _leap(reader, inside, goal, start - goal):
            inside, start = further, goal
            continue
        if start - goal > _FURTHEST_BACK * allowance:  # All from that keyframe on would have to be decoded.
            break
        seen: list[Glimpse] = []
        last = None
        for cut in cuts(_glimpses(reader, max(goal, limit), start + step, seen), step):
            last = min(cut.end_seconds, start)
            if alike(seen[-1].outline, inside.outline) and start - last < _LEAP_SECONDS:
                break
        if last is not None:
            return last
        allowance -= start - goal
        inside, start = seen[0] if seen else inside, max(goal, limit)
    return start


def _leap(reader: Reader, inside: Glimpse, keyframe: float, distance: float) -> Glimpse | None:
    """The keyframe's glimpse, if it plainly lies in the same shot."""
    frame = reader.keyframe(keyframe) if distance < _LEAP_SECONDS else None
    if frame is None or abs(frame.time_seconds - keyframe) > 0.25:
        return None
    further = Glimpse.of(frame)
    return further if alike(further.outline, inside.outline) else None


def _glimpses(reader: Reader, start: float, end: float, seen: list[Glimpse]) -> Iterator[Glimpse]:
    for frame in reader.frames(start, end, coarse=True):
        seen.append(Glimpse.of(frame))
        yield seen[-1]
