"""Times as people write them, and ranges of time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from heroframe.errors import invalid
from heroframe.v1.result_pb2 import TimeRange

# Seconds, or text as on the command line.
Time = float | str
_NUMBER = r"(?:\d{1,9}(?:\.\d*)?|\.\d+)"
_SECONDS = re.compile(rf"({_NUMBER})\s*(%|s)?")
_CLOCK = re.compile(r"(?:(\d{1,3}):([0-5]?\d)|(\d{1,4})):([0-5]?\d(?:\.\d*)?)")
TIMECODE = re.compile(r"(\d\d?)[:;](\d\d)[:;](\d\d)[:;](\d{2,3})")


@dataclass(frozen=True)
class Moment:
    seconds: float = 0
    share: float = 0

    def within(self, duration: float) -> float:
        return self.seconds + self.share * duration


def parse_time(text: str, option: str) -> Moment:
    if match := _CLOCK.fullmatch(text.strip()):
        hours, minutes, bare_minutes, seconds = (float(part or 0) for part in match.groups())
        return Moment(hours * 3600 + (minutes + bare_minutes) * 60 + seconds)
    match = _SECONDS.fullmatch(text.strip())
    if match and match[2] != "%":
        return Moment(float(match[1]))
    if match and float(match[1]) <= 100:
        return Moment(share=float(match[1]) / 100)
    message = f"{option} is {text[:40]!r}; use seconds, HH:MM:SS or a percentage up to 100%"
    raise invalid(message)


def time_text(time: Time | None) -> str:
    return "" if time is None else time if isinstance(time, str) else f"{time:.6f}"


def parse_range(text: str, option: str) -> tuple[Moment, Moment]:
    start, dash, end = text.partition("-")
    if not dash:
        raise invalid(f"{option} is {text[:40]!r}; use A-B, such as 0-1:30")
    return parse_time(start, f"the start of {option}"), parse_time(end, f"the end of {option}")


def span(start: float, end: float) -> TimeRange:
    return TimeRange(start_seconds=start, end_seconds=end)


def contains(whole: TimeRange, time: float) -> bool:
    return whole.start_seconds <= time < whole.end_seconds


def merge(ranges: Iterable[TimeRange], slack: float = 0) -> list[TimeRange]:
    """In order, with those that overlap or lie within `slack` joined."""
    merged: list[TimeRange] = []
    for part in sorted(ranges, key=lambda part: part.start_seconds):
        if merged and part.start_seconds <= merged[-1].end_seconds + slack:
            merged[-1].end_seconds = max(merged[-1].end_seconds, part.end_seconds)
        else:
            merged.append(span(part.start_seconds, part.end_seconds))
    return merged


def subtract(whole: TimeRange, holes: Iterable[TimeRange]) -> list[TimeRange]:
    merged = merge(holes)
    starts = [whole.start_seconds, *(max(hole.end_seconds, whole.start_seconds) for hole in merged)]
    ends = [*(min(hole.start_seconds, whole.end_seconds) for hole in merged), whole.end_seconds]
    return [span(start, end) for start, end in zip(starts, ends, strict=True) if start < end]


def clock(seconds: float) -> str:
    """`H:MM:SS.s`, for messages."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
