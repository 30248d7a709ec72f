"""HLS and DASH: what a manifest says of its best video rendition."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_SEGMENTS


@dataclass(frozen=True)
class Part:
    """A file, or some of its bytes. Without a `length`, they run to its end."""

    reference: str
    offset: int = 0
    length: int | None = None


@dataclass(frozen=True)
class Segment:
    media: Part
    init: Part | None
    seconds: float
    # Timestamps run on from one segment to the next only within a run: a period, or up to a discontinuity.
    run: int
    # For a period that is only part of one file: the file's own time at which it starts.
    enters_seconds: float = 0
    # Whether the manifest says that it has no media, and must not be fetched.
    gap: bool = False


@dataclass(frozen=True)
class Rendition:
    kind: str
    segments: list[Segment]
    # The playlist that the segments are named from, if it is not the manifest itself.
    via: str = ""


def kind_of(head: bytes) -> str:
    """`hls`, `dash`, or nothing."""
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if text.startswith(b"#EXTM3U"):
        return "hls"
    return "dash" if text.startswith(b"<") and re.search(rb"<(\w+:)?MPD\b", text) else ""


def has_plain_colours(codecs: str) -> bool:
    """Dolby Vision's profile 5 shows green and purple without Dolby's own decoder."""
    return not re.search(r"dvh[1e]\.05", codecs)


def too_many_segments() -> HeroframeError:
    return HeroframeError(Reason.LIMIT_EXCEEDED, f"the manifest names over {MAX_SEGMENTS:,} segments")


def at_most(segments: Iterator[Segment]) -> list[Segment]:
    found = list(islice(segments, MAX_SEGMENTS + 1))
    if len(found) > MAX_SEGMENTS:
        raise too_many_segments()
    if not found:
        raise HeroframeError(Reason.NO_VIDEO, "the manifest names no video segments")
    if not all(0 <= segment.seconds < 1e9 for segment in found):
        raise ValueError("a segment's duration is not a length of time")
    return found
