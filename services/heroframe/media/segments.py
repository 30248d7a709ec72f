"""The segments of an HLS or DASH rendition as one container. Each is opened alone, and only when it is needed."""

import hashlib
import io
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cache
from itertools import accumulate, dropwhile
from typing import Any

import av
from av.stream import Stream

from heroframe.errors import HeroframeError, Reason, about
from heroframe.limits import MAX_MANIFEST_BYTES
from heroframe.media.container import Container
from heroframe.media.decoder import VideoPacket
from heroframe.media.manifests import Part, Rendition
from heroframe.media.ranged import RangedFile, read_at
from heroframe.media.source import Source, shown

# MPEG-TS timestamps start again from zero after this long.
_ROLLOVER_SECONDS = 2**33 / 90_000
# A segment further than this from its place in the manifest follows a break that the manifest does not mark.
_ASTRAY_SECONDS = 60
# Further into a segment than this, a seek beats reading on.
_DEEP_SECONDS = 15
_DAMAGE = (Reason.SOURCE_NOT_FOUND, Reason.UNREADABLE_MEDIA, Reason.NO_VIDEO)
_ANCHOR_TRIES = 8
# For a segment whose streams are already known from another.
_QUICK = {"analyzeduration": "1", "codec_whitelist": "none", "skip_estimate_duration_from_pts": "1"}


def named(reference: str) -> AbstractContextManager[None]:
    return about(f"the manifest names {shown(reference).partition('?')[0][:200]}")


class Segments(Container):
    """`av` is the first segment. Every packet is timed as if that segment went on for the whole movie."""

    def __init__(self, base: Source, rendition: Rendition, *, nvdec: bool) -> None:
        self.kind, self.size = rendition.kind, 0
        self._base, self._segments, self._nvdec = base, rendition.segments, nvdec
        # Where each segment starts by the manifest, and where the last ends.
        self.starts = list(accumulate((segment.seconds for segment in self._segments), initial=0.0))
        self._runs = [segment.run for segment in self._segments]
        self._open_files = ExitStack()
        self._anchor, self._init = cache(self._open_anchor), cache(self._read_init)
        self._index, self._depth = 0, 0.0
        self._first = self._open_files.enter_context(self._open_segment(0, quick=False))
        self.av, self._origin = self._first.av, _start_of(self._first)
        # Names lose their folders and queries, which may hold a signature.
        listed = [
            (s.media.reference.partition("?")[0].rpartition("/")[2], s.media.offset, s.seconds) for s in self._segments
        ]
        self.digest = hashlib.sha256(repr((self._first.size, listed)).encode()).hexdigest()[:16]

    def check_names(self) -> None:
        """Refuse a manifest that names anything out of bounds, whether or not that would ever be read."""
        for reference in {part.reference for s in self._segments for part in (s.media, s.init) if part and not s.gap}:
            with named(reference):
                self._base.beside(reference)

    def close(self) -> None:
        self._open_files.close()
        del self._anchor, self._init  # They refer to this, and would keep its decoders alive.

    def show_life(self) -> None:
        self._first.show_life()

    def rewind(self) -> None:
        self._index, self._depth = 0, 0.0

    def seek(self, stream: Stream, pts: int) -> bool:
        time = float(pts * (stream.time_base or 0)) - self._origin
        self._index = min(max(bisect_right(self.starts, time) - 1, 0), len(self._segments) - 1)
        self._depth = time - self.starts[self._index]
        return True

    def packets(self, *streams: Stream) -> Iterator[VideoPacket]:
        (stream,), depth = streams, self._depth
        for index in range(self._index, len(self._segments)):
            try:
                yield from self._packets_of(index, stream, depth)
            except HeroframeError as error:
                if error.reason not in _DAMAGE:
                    raise
                yield self._gap(index, stream)
            depth = 0

    def _packets_of(self, index: int, wanted: Stream, depth: float) -> Iterator[VideoPacket]:
        first, after = self._runs.index(self._runs[index]), bisect_right(self._runs, self._runs[index])
        anchor, shift = self._anchor(first, after)
        # The movie's times count from its first frame, so only a later period can start within a file.
        lead = max(self._segments[index].enters_seconds - _start_of(anchor), 0) if first else 0
        shift, expected, tick = shift - lead, self._origin + self.starts[index], float(wanted.time_base or 1)
        end = self._origin + self.starts[after] - 1e-3 if after < len(self._segments) else float("inf")
        with self._open_segment(index, quick=True) as segment:
            stream, owner = _like(wanted, segment), _like(wanted, anchor)
            base = float(stream.time_base or 1)
            packets: Iterator[VideoPacket] = (packet for packet in segment.packets(stream) if packet.pts is not None)
            if lead:
                enters = (expected - shift - 1e-3) / base
                packets = dropwhile(lambda packet: not packet.is_keyframe or (packet.pts or 0) < enters, packets)
            deep = lead + depth > _DEEP_SECONDS and segment.kind != "mpegts"
            if deep and segment.seek(stream, int((expected + depth - shift) / base)):
                expected += depth
            for number, packet in enumerate(packets):
                time = (packet.pts or 0) * base
                if number == 0:
                    shift += round((expected - time - shift) / _ROLLOVER_SECONDS) * _ROLLOVER_SECONDS
                    shift = expected - time if abs(time + shift - expected) > _ASTRAY_SECONDS else shift
                if time + shift >= end:
                    return
                packet.pts, packet.dts = round((time + shift) / tick), None
                packet.duration, packet.stream = round((packet.duration or 0) * base / tick), owner
                yield packet

    def _gap(self, index: int, stream: Stream) -> VideoPacket:
        """Stands for a segment that is missing or broken, so that it is reported as any damage is."""
        packet: VideoPacket = av.Packet(1)
        tick = float(stream.time_base or 1)
        packet.pts = round((self._origin + self.starts[index]) / tick)
        packet.duration, packet.stream = round(self._segments[index].seconds / tick), stream
        packet.is_keyframe = packet.is_corrupt = True
        return packet

    def _open_anchor(self, first: int, after: int) -> tuple[Container, float]:
        """A run's first sound segment, which stays open as the run's decoder; and what to add to the run's times."""
        try:
            anchor = self._open_files.enter_context(self._open_segment(first, quick=False)) if first else self._first
        except HeroframeError as error:
            if error.reason not in _DAMAGE or first + 1 == min(
                after, self._runs.index(self._runs[first]) + _ANCHOR_TRIES
            ):
                raise
            return self._open_anchor(first + 1, after)
        return anchor, self._origin + self.starts[first] - _start_of(anchor)

    @contextmanager
    def _open_segment(self, index: int, *, quick: bool) -> Iterator[Container]:
        if self._segments[index].gap:
            raise HeroframeError(Reason.SOURCE_NOT_FOUND, "the playlist marks this segment as a gap")
        part, init = self._segments[index].media, self._init(self._segments[index].init)
        with ExitStack() as stack:
            with named(part.reference):
                joined = self._after(init, stack.enter_context(self._base.beside(part.reference).open()), part)
                container = stack.enter_context(
                    closing(Container(joined, nvdec=self._nvdec and not quick, options=_QUICK if quick else {}))
                )
            yield container

    def _read_init(self, part: Part | None) -> bytes:
        if part is None:
            return b""
        with named(part.reference), self._base.beside(part.reference).open() as file:
            return read_at(self._after(b"", file, part), 0, MAX_MANIFEST_BYTES)

    @staticmethod
    def _after(init: bytes, file: Any, part: Part) -> Any:
        left = max(file.seek(0, io.SEEK_END) - part.offset, 0)

        def fetch(start: int, length: int) -> bytes:
            head = init[start : start + length]
            return head + read_at(file, part.offset + max(start - len(init), 0), length - len(head))

        return RangedFile(fetch, len(init) + min(left, part.length or left), lambda: file.read(0))


def _like(wanted: Stream, container: Container) -> Stream:
    """Segments need not order their streams alike."""
    alike = [stream for stream in container.av.streams if stream.type == wanted.type]
    if not alike:
        raise HeroframeError(Reason.NO_VIDEO, f"a segment has no {wanted.type}")
    return min(alike, key=lambda stream: stream.index != wanted.index)


def _start_of(container: Container) -> float:
    stream = next(iter(container.av.streams.video), None)
    return float((stream.start_time or 0) * (stream.time_base or 0)) if stream else 0
