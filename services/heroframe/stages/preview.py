"""Part of render: a hover clip, from the shots of the best frames."""

import io
from collections.abc import Sequence

from heroframe.artwork.clip import Piece, encode_clip
from heroframe.artwork.sink import Sink
from heroframe.media import shots
from heroframe.media.reader import EPSILON, Reader, open_reader
from heroframe.media.source import Source
from heroframe.parallel import cores
from heroframe.times import contains, span, subtract
from heroframe.v1.result_pb2 import Preview, TimeRange
from heroframe.v1.stages_pb2 import Choice, Plan

_PIECE_SECONDS = 2
_SHORTEST_SECONDS = 0.6


def preview(source: Source, plan: Plan, choices: Sequence[Choice], sink: Sink) -> Preview | None:
    """`choices` are in order of merit. None if none of them lies inside the window."""
    parts, left = subtract(plan.window, plan.skipped), plan.artwork.preview_seconds
    inside = [(c, part) for c in choices for part in parts if contains(part, c.frame.time_seconds + EPSILON)]
    pieces: list[Piece] = []
    with open_reader(source, plan.track, min(cores(), 8)) as reader:
        for done, (choice, part) in enumerate(inside):
            if left < _SHORTEST_SECONDS / 2:
                break
            time, wanted = (
                choice.frame.time_seconds,
                left / max(min(round(left / _PIECE_SECONDS), len(inside) - done), 1),
            )
            for free in (p for p in subtract(part, (taken for taken, _ in pieces)) if contains(p, time + EPSILON)):
                piece = _piece(reader, time, wanted, free)
                length = piece.end_seconds - piece.start_seconds
                if length >= min(_SHORTEST_SECONDS, wanted / 2) or (not pieces and done == len(inside) - 1):
                    pieces.append((piece, choice.bars))
                    left -= length
        if not pieces:
            return None
        pieces.sort(key=lambda piece: piece[0].start_seconds)
        data, (width, height) = encode_clip(reader, pieces)
    return Preview(uri=sink("preview.mp4", io.BytesIO(data)), width=width, height=height, pieces=[p for p, _ in pieces])


def _piece(reader: Reader, time: float, wanted: float, free: TimeRange) -> TimeRange:
    """Up to `wanted` seconds of the shot around `time`: from its first frame or to its last, if one is in reach."""
    start, end = max(time - wanted, free.start_seconds), min(time + wanted, free.end_seconds)
    glimpses = [shots.Glimpse.of(frame) for frame in reader.frames(start, end)]
    shot = shots.same_shot(glimpses, list(shots.cuts(glimpses, reader.frame_seconds)), time)
    times = [glimpse.time_seconds for glimpse in shot] or [time]
    after = next((g.time_seconds for g in glimpses if g.time_seconds > times[-1]), None)
    last = after or min(max(times[-1] + reader.frame_seconds, end), free.end_seconds)
    # A fade, where the contrast is gone, is no place to start or end.
    faded = 0.5 * max((glimpse.grey.std() for glimpse in shot), default=0)
    # What is free ends where another piece or the window does, which may well be on a cut.
    if shot and (shot[0] is not glimpses[0] or start == free.start_seconds) and shot[0].grey.std() > faded:
        aim = times[0]
    elif shot and (after or end == free.end_seconds) and shot[-1].grey.std() > faded:
        aim = last - wanted
    else:
        aim = min(time - wanted / 2, last - wanted)
    first = min(times, key=lambda other: abs(other - aim))
    stop = min([*(other for other in times if other > first), last], key=lambda other: abs(other - first - wanted))
    return span(first, stop)
