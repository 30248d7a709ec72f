"""Finds frames by time, exactly, in any container, decoding no more than it must."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain

from av.video.frame import PictureType, VideoFrame
from av.video.stream import VideoStream

from heroframe.errors import HeroframeError, Reason, invalid, source_changed
from heroframe.media.aperture import pixel_shape
from heroframe.media.container import Container
from heroframe.media.decoder import Decoder, Lost, VideoPacket
from heroframe.media.filters import Cropper
from heroframe.media.frame import Converter, Frame
from heroframe.media.opening import open_container
from heroframe.media.source import Source
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Track

# Times that differ by less are one time: far below a frame, far above a float's error.
EPSILON = 1e-5
# A time that a person gives may be rounded down to the millisecond.
ROUNDING_SECONDS = 0.0006
# How many bytes of packets may wait while a later keyframe is looked for.
_HELD_BYTES = 64 << 20
_MOST_REFRESHES = 6


def keyframe_before(track: Track, time: float) -> float:
    return track.keyframes[max(bisect_right(track.keyframes, time + EPSILON) - 1, 0)]


def damaged_at(time: float) -> HeroframeError:
    return HeroframeError(Reason.UNREADABLE_MEDIA, f"the frame at {time:.3f} s is damaged or missing")


class Reader:
    """One position in one movie. Asking in order of time is cheapest. Not for two threads."""

    def __init__(self, container: Container, track: Track, threads: int) -> None:
        self.track = track
        self.damaged: list[TimeRange] = []
        self.frame_seconds = 1 / track.movie.frame_rate
        self._container = container
        self._decoder = Decoder(lenient=track.lenient, threads=threads)
        self._attach()
        self._converter = Converter(track, pixel_shape(self._stream, track))
        self._crop = Cropper(track.aperture)
        # How long before a frame's keyframe decoding must start. Only intra refresh needs any.
        self._lead = 0.0
        self._flow: Iterator[Frame] = iter(())
        self._unread: Frame | None = None
        # The flow can still deliver every frame after `_passed`, bar those skipped up to `_skipped`.
        self._passed = math.inf
        self._skipped = -math.inf
        self._skip_before = -math.inf
        # Where frames are counted: the packets not yet read, and the number of the next.
        self._uncounted: Iterator[VideoPacket] = iter(())
        self._count = math.inf

    def frames(self, start: float, end: float, *, coarse: bool = False) -> Iterator[Frame]:
        """The frames of `[start, end)`. `coarse` leaves out those that nothing depends on, about half."""
        start, end = start - EPSILON, end - EPSILON
        self._skip_before = math.inf if coarse else start
        behind = self._passed >= start or (self._skipped >= start and not coarse)
        if behind or self.keyframe_before(start + EPSILON - self._lead) > self._passed + 2 * self.frame_seconds:
            self._restart(start + 2 * EPSILON)
        while frame := self._unread or next(self._flow, None):
            self._unread = frame if frame.time_seconds >= end else None
            if self._unread:
                return
            self._passed = frame.time_seconds
            if frame.time_seconds >= start:
                yield frame

    def forget(self) -> None:
        """The next read starts afresh from a keyframe."""
        self._passed = math.inf

    def shown_at(self, time: float) -> Frame:
        """The frame on screen at `time`. A time rounded to the millisecond still finds its own frame."""
        duration = self.track.movie.duration_seconds
        if not 0 <= time < duration:
            raise invalid(f"{time:g} s is outside the movie, which lasts {duration:g} s")
        end = time + min(ROUNDING_SECONDS, self.frame_seconds / 4)
        # With a variable rate the frame may have been on screen for long.
        for start in (end - 1.01 * self.frame_seconds, self.keyframe_before(time), self.keyframe_before(time) - 30):
            if last := deque(self.frames(max(start, 0), end), maxlen=1):
                if not any(
                    last[0].time_seconds < lost.end_seconds and lost.start_seconds < end for lost in self.damaged
                ):
                    return last[0]
                break
        raise damaged_at(time)

    def keyframe(self, time: float) -> Frame | None:
        """The first keyframe from `time` on, decoded by itself."""
        if self.track.counted or self.track.interlaced or self._lead:  # None is whole in one packet.
            return next(self.frames(time, time + 1), None)
        self._passed, self._skip_before = math.inf, -math.inf
        slack = self.frame_seconds / 2
        packets = self._seek_before(time + slack)
        first = next((p for p in packets if p.is_keyframe and self._is_after(p, time - slack)), None)
        faults = len(self.damaged)
        frame = next(self._decode(iter([first])), None) if first else None
        refreshes = first and not frame and len(self.damaged) == faults
        return next(self.frames(time, time + 1), None) if refreshes else frame

    def close(self) -> None:
        """Its generators refer to it, so without this the decoder's frames would wait for the garbage collector."""
        self._flow, self._uncounted = iter(()), iter(())

    @property
    def accelerated(self) -> bool:
        return self._stream.codec_context.is_hwaccel

    def keyframe_before(self, time: float) -> float:
        return keyframe_before(self.track, time)

    def _attach(self) -> None:
        stream = self._container.av.streams[self.track.stream_index]
        assert isinstance(stream, VideoStream)
        assert stream.time_base
        self._stream, self._tick = stream, stream.time_base

    def _rewind(self) -> Iterator[VideoPacket]:
        self._container.rewind()
        self._attach()
        return self._container.packets(self._stream)

    def _seconds(self, pts: int) -> float:
        if self.track.counted:
            return pts / self.track.movie.frame_rate
        return (pts - self.track.first_pts) * self._tick.numerator / self._tick.denominator

    def _restart(self, time: float) -> None:
        """From far enough back for the picture to be whole at `time`."""
        aim, faults = time - self._lead, len(self.damaged)
        for _ in range(_MOST_REFRESHES):
            self._passed = self._skipped = -math.inf
            # A stream that was joined late has keyframes before its first whole frame.
            from_top = aim < 0 and not self.track.counted
            self._flow = self._decode(self._rewind() if from_top else self._packets_from(aim))
            self._unread = first = next(self._flow, None)
            # Only an intra frame settles the number of a counted one.
            numbered = first and not (self.track.counted and first.raw.pict_type == PictureType.P)
            if (first and numbered and first.time_seconds <= time) or aim < 0 or len(self.damaged) > faults:
                return
            keyframe = self.keyframe_before(aim)
            aim = self.keyframe_before(keyframe - self.frame_seconds) if keyframe and not self.track.counted else -1
            self._lead = time - aim

    def _packets_from(self, time: float) -> Iterator[VideoPacket]:
        """Packets from the last keyframe that is not after `time`."""
        if self.track.counted:
            return self._counted_packets_from(time)
        packets = self._seek_before(time)
        held: list[VideoPacket] = []
        size = 0
        for packet in packets:
            after = self._is_after(packet, time)
            if packet.is_keyframe and not after and packet.pts is not None:
                held, size = [], 0
            held.append(packet)
            size += packet.size
            if after or size > _HELD_BYTES:
                break
        return chain(held, packets)

    def _seek_before(self, time: float) -> Iterator[VideoPacket]:
        """Packets from some keyframe that is not after `time`. Seeks overshoot, so each is checked."""
        # Stream formats seek to any packet, so aim before the keyframe that is expected.
        loose = self.track.movie.container in ("mpegts", "mpeg")
        aim, back_off = (self.keyframe_before(time) - 0.5 if loose else time), 0.25
        while aim >= 0 and self._container.seek(self._stream, self.track.first_pts + int(aim / self._tick)):
            packets = self._container.packets(self._stream)
            first = next((p for p in packets if p.is_keyframe or self._is_after(p, time + 1)), None)
            if first and first.is_keyframe and first.pts is not None and not self._is_after(first, time):
                return chain([first], packets)
            aim, back_off = aim - back_off, back_off * 3
        return self._rewind()

    def _is_after(self, packet: VideoPacket, time: float) -> bool:
        return packet.pts is not None and self._seconds(packet.pts) > time

    def _counted_packets_from(self, time: float) -> Iterator[VideoPacket]:
        # One keyframe earlier still: the frames shown just before a keyframe settle its number.
        start = self.keyframe_before(self.keyframe_before(time - 0.5) - self.frame_seconds)
        wanted = start * self.track.movie.frame_rate + EPSILON
        landmark = max((number for number in self.track.landmarks if number <= wanted), default=0)
        if not landmark <= self._count <= wanted:
            found = self._container.packets_at(self._stream, self.track.landmarks[landmark]) if landmark else None
            self._uncounted, self._count = (found, landmark) if found else (self._rewind(), -self.track.unseen)

        def numbered() -> Iterator[VideoPacket]:
            for packet in self._uncounted:
                packet.pts = packet.dts = number = int(self._count)
                self._count += 1
                if self._seconds(number) > start - EPSILON or not start:
                    yield packet

        return numbered()

    def _decode(self, packets: Iterator[VideoPacket]) -> Iterator[Frame]:
        last, number = -math.inf, -1
        recent: deque[int] = deque(maxlen=16)
        lost: TimeRange | None = None
        for raw in self._decoder.run(self._thinned(packets)):
            if isinstance(raw, Lost):
                lost = self._note_lost(raw, lost)
            elif raw.pts is not None:
                lost = None
                if self.track.counted:
                    number = self._number(raw, number, recent)
                time = self._seconds(number if self.track.counted else raw.pts)
                if time > last and time >= 0:
                    last = time
                    yield Frame(time, self._crop(raw), self._converter)

    @staticmethod
    def _number(raw: VideoFrame, previous: int, recent: deque[int]) -> int:
        """A frame's place in display order, given its packet's place in the file."""
        packet = raw.pts or 0
        overtaken = sum(other > packet for other in recent)
        recent.append(packet)
        return packet + overtaken if raw.key_frame else previous + 1

    def _thinned(self, packets: Iterator[VideoPacket]) -> Iterator[VideoPacket]:
        """Tells the decoder what it may skip. Where every frame stands alone it skips none, so it is given fewer."""
        alone = self._stream.codec_context.codec.intra_only and not self.track.counted
        for number, packet in enumerate(packets):
            self._container.show_life()
            time = math.inf if packet.pts is None or self.track.counted else self._seconds(packet.pts)
            skip = time < self._skip_before and (number % 2 == 1 if alone else not packet.is_keyframe)
            self._decoder.skip_unreferenced = skip
            if skip:
                self._skipped = max(self._skipped, time)
            if not (skip and alone):
                yield packet

    def _note_lost(self, packet: Lost, current: TimeRange | None) -> TimeRange | None:
        if packet.pts is None:
            return current
        time = max(self._seconds(packet.pts), 0)
        if current is None:
            current = TimeRange(start_seconds=time)
            self.damaged.append(current)
        current.start_seconds = min(current.start_seconds, time)
        length = 0 if self.track.counted else float((packet.duration or 0) * self._tick)
        current.end_seconds = max(current.end_seconds, time + max(length, self.frame_seconds))
        return current


@contextmanager
def open_reader(source: Source, track: Track, threads: int = 1, *, nvdec: bool = False) -> Iterator[Reader]:
    with open_container(source, nvdec=nvdec) as container:
        if container.digest != track.movie.digest:
            raise source_changed()
        with closing(Reader(container, track, threads)) as reader:
            yield reader
