"""Numbered DPX, EXR or TIFF images as one movie. Each is read only when it is needed."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from pathlib import PurePath
from typing import BinaryIO

import av
from av.stream import Stream

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_DURATION_SECONDS, MAX_FRAME_PIXELS
from heroframe.media.container import Container
from heroframe.media.decoder import VideoPacket
from heroframe.media.ranged import read_at
from heroframe.media.refresh import spare_decoder
from heroframe.media.source import NUMBERED_IMAGE, FileSource, Source, open_if_there

# With more frames missing in a row than this, what follows is another sequence.
LONGEST_GAP = 24
ASSUMED_RATE = 24
_FORMATS = "dpx_pipe,exr_pipe,tiff_pipe"
_FASTEST_RATE = 120
# Four channels of floats.
_MOST_BYTES = 17 * MAX_FRAME_PIXELS


def frame_name(first: str, index: int) -> str:
    """The name of the frame that comes so many after this one."""
    found = NUMBERED_IMAGE.fullmatch(first)
    assert found
    return f"{found[1]}{int(found[2]) + index:0{len(found[2])}}{found[3]}"


def first_frames(paths: Iterable[str], fewest: int) -> Iterator[str]:
    """Of each sequence among these paths."""
    families = defaultdict(list)
    for found in filter(None, map(NUMBERED_IMAGE.fullmatch, paths)):
        families[found[1], found[3]].append((int(found[2]), found[0]))
    for frames in map(sorted, families.values()):
        breaks = [n for n, (a, b) in enumerate(pairwise(frames), 1) if b[0] - a[0] > LONGEST_GAP + 1]
        yield from (frames[a][1] for a, b in pairwise([0, *breaks, len(frames)]) if b - a >= fewest)


def count_frames(first: Source) -> int:
    """Up to its last frame. A URL has no listing, so the end is sought by strides that grow."""

    def there(index: int) -> bool:
        file = open_if_there(first, frame_name(PurePath(first.name).name, index))
        if file:
            file.close()
        return bool(file)

    last, most = 0, MAX_DURATION_SECONDS * _FASTEST_RATE
    # On a disk, asking is so cheap that no stride need be long enough to step over a gap.
    longest = LONGEST_GAP + 1 if isinstance(first, FileSource) else most
    while last < most and (following := next(filter(there, range(last + 1, last + LONGEST_GAP + 2)), 0)):
        last = _last_of(there, following, most, longest)
    return last + 1


def _last_of(there: Callable[[int], bool], known: int, most: int, longest: int) -> int:
    step = 1
    while known < most and there(known + step):
        known, step = known + step, min(2 * step, longest)
    while step := step // 2:
        known += step * there(known + step)
    return known


class Sequence(Container):
    """`av` is the first image. Each packet is one whole file, timed by its number."""

    def __init__(self, first: Source, file: BinaryIO, count: int) -> None:
        super().__init__(file, options={"format_whitelist": _FORMATS})
        if count == 1:
            raise HeroframeError(Reason.UNREADABLE_MEDIA, "this is a still image, since no later frame lies beside it")
        stated = self._stated_rate()
        self._first, self._index, self.count = first, 0, count
        self.warnings = (
            [] if stated else [f"the images state no frame rate, so their times assume {ASSUMED_RATE} frames a second"]
        )
        self.rate = stated or Fraction(ASSUMED_RATE)
        self._options["framerate"] = str(self.rate)
        super().rewind()
        self.digest = hashlib.sha256(repr((self.size, count)).encode()).hexdigest()[:16]
        self.kind, self.size = "sequence", 0

    def rewind(self) -> None:
        self._index = 0

    def seek(self, stream: Stream, pts: int) -> bool:
        self._index = min(max(pts, 0), self.count - 1)
        return True

    def packets(self, *streams: Stream) -> Iterator[VideoPacket]:
        for index in range(self._index, self.count):
            data = self._read(index)
            packet: VideoPacket = av.Packet(data or 1)
            packet.pts, packet.duration, packet.stream = index, 1, streams[0]
            # A missing frame is reported as any damage is.
            packet.is_keyframe, packet.is_corrupt = True, not data
            yield packet

    def _read(self, index: int) -> bytes:
        file = open_if_there(self._first, frame_name(PurePath(self._first.name).name, index))
        if not file:
            return b""
        with file:
            size = file.seek(0, io.SEEK_END)
            return read_at(file, 0, size) if size <= _MOST_BYTES else b""

    def _stated_rate(self) -> Fraction | None:
        """The decoder takes it from a DPX's or an EXR's header."""
        own = self.av.streams.video[0].codec_context
        codec = spare_decoder(own.name, own)
        codec.skip_frame = "ALL"
        with suppress(av.FFmpegError):
            codec.decode(av.Packet(self.head(min(self.size, _MOST_BYTES))))
        return codec.framerate if codec.framerate and 1 <= codec.framerate <= _FASTEST_RATE else None
