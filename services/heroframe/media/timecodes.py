"""SMPTE timecode."""

import re

from timecode.timecode import Timecode

from heroframe.v1.result_pb2 import Movie

_FORM = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{2,3})")


def _counter(movie: Movie) -> tuple[Timecode, float]:
    """The first frame's timecode, and how many times a second it counts."""
    whole = max(round(movie.frame_rate), 1)
    ntsc = abs(movie.frame_rate * 1.001 / whole - 1) < 0.0003
    start = _FORM.fullmatch(movie.start_timecode)
    # With nothing to say otherwise, 29.97 drops frames, which keeps it on the clock.
    drops = ntsc and whole in (30, 60) and (not start or start[4] != ":")
    rate = f"{whole / 1.001:.2f}" if drops else str(whole)
    first = ":".join(start.group(1, 2, 3, 5)) if start else "00:00:00:00"
    return Timecode(rate, first), whole / 1.001 if ntsc else whole


def timecode_at(movie: Movie, time_seconds: float) -> str:
    counter, rate = _counter(movie)
    counter.add_frames(round(time_seconds * rate))
    return str(counter)
