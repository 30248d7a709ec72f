"""SMPTE timecode."""

import re

from timecode.timecode import Timecode

from heroframe.errors import invalid
from heroframe.times import TIMECODE, parse_time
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


def time_named(movie: Movie, text: str, option: str) -> float:
    """The time within the movie that an editor means by seconds, a percentage or a timecode."""
    if match := TIMECODE.fullmatch(text.strip()):
        first, rate = _counter(movie)
        digits = ":".join(f"{int(part):02}" for part in match.groups())
        try:
            frames = Timecode(first.framerate, digits).frames - first.frames
        except ValueError:
            frames = 0
        # A start just before midnight wraps. This is the last moment that still rounds to the timecode.
        time = (frames % (Timecode(first.framerate, "24:00:00:00").frames - 1) + 0.499) / rate
        if [int(part) for part in re.split(r"\D", timecode_at(movie, time))] != [int(part) for part in match.groups()]:
            raise invalid(f"{option} is {text}, which is no timecode at {movie.frame_rate:.5g} frames a second")
        time = min(time, movie.duration_seconds - 1e-4) if time - 0.5 / rate < movie.duration_seconds - 0.002 else time
        ends = f"{timecode_at(movie, 0)} to {timecode_at(movie, movie.duration_seconds - 1 / rate)}"
    else:
        time, ends = parse_time(text, option).within(movie.duration_seconds), f"0 to {movie.duration_seconds:g} s"
    if time >= movie.duration_seconds:
        raise invalid(f"{option} is {text}, which is outside the movie ({ends})")
    return time


def timecode_at(movie: Movie, time_seconds: float) -> str:
    counter, rate = _counter(movie)
    counter.add_frames(round(time_seconds * rate))
    return str(counter)
