"""Packets in, sound frames out: whatever depends on a damaged packet is dropped and reported."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any, TypeAlias

import av
from av.packet import Packet
from av.video.frame import PictureType, VideoFrame
from av.video.stream import VideoStream

from heroframe.errors import HeroframeError, Reason, encrypted
from heroframe.limits import MAX_FRAME_PIXELS
from heroframe.media.refresh import Refresh, spare_decoder

VideoPacket: TypeAlias = "Packet[Any]"
_MOST_HELD = 4
# FFmpeg's own decoders pass over the alpha that WebM stores beside each frame.
_WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}


@dataclass(frozen=True)
class Lost:
    """A packet that gave no sound frame."""

    pts: int | None
    duration: int | None


def unknown_codec() -> HeroframeError:
    return HeroframeError(Reason.UNSUPPORTED_CODEC, "the video's codec is unknown, so it cannot be decoded")


class Decoder:
    def __init__(self, *, lenient: bool, threads: int = 1) -> None:
        self._lenient = lenient
        self._threads = threads
        # Whether to leave out the coming frames that no other frame depends on. The rest stay exact.
        self.skip_unreferenced = False

    def run(self, packets: Iterable[VideoPacket]) -> Iterator[VideoFrame | Lost]:
        """Decode from a clean state to the last packet. Where the stream changes, so does the codec."""
        broken = False
        # The frames before a broken keyframe do not depend on it, so they are drained first.
        for (stream, _), run in groupby(packets, lambda p: (p.stream, p.is_corrupt and p.is_keyframe)):
            self._use(stream)
            broken = yield from self._run(run, broken)

    def _use(self, stream: VideoStream) -> None:
        self._codec = stream.codec_context
        if self._codec is None:
            raise unknown_codec()
        if self._codec.name in _WITH_ALPHA and "alpha_mode" in map(str.lower, stream.metadata):
            self._codec = spare_decoder(_WITH_ALPHA[self._codec.name], self._codec)
        if not self._codec.is_open:
            self._codec.thread_type = "AUTO"
            self._codec.thread_count = self._threads
            # Left alone, decoders paint over damage and carry on. H.264's marks such frames, and
            # when told to stop at faults it also stops after a sound seek into an open group. TIFF's stops at any
            # tag that it does not know.
            strict = not self._lenient and self._codec.name not in ("h264", "tiff")
            self._codec.options = {"max_pixels": str(MAX_FRAME_PIXELS), "err_detect": "explode" if strict else "0"}
            # Otherwise a crop at the left is left undone, for the sake of memory's alignment.
            self._codec.options["flags"] = "+unaligned"

    def _run(self, packets: Iterable[VideoPacket], broken: bool) -> Generator[VideoFrame | Lost, None, bool]:
        self._codec.flush_buffers()
        # A B-frame is shown before a frame that it depends on, so it waits until that one proves sound.
        held: list[VideoFrame] = []
        refresh = Refresh(self._codec)
        for packet in chain(packets, [None]):
            if packet and packet.has_sidedata("encryption_info"):
                raise encrypted()
            if broken and packet and packet.is_keyframe:
                self._codec.flush_buffers()
                broken, refresh = False, Refresh(self._codec)
            refresh.note(packet)
            frames = None if broken or (packet and packet.is_corrupt) else self._decode(packet)
            if frames is None:
                broken = not self._lenient
                yield from (Lost(lost.pts, lost.duration) for lost in (*held, packet) if lost is not None)
                held = []
            for frame in frames or ():
                held.append(frame)
                if frame.pict_type != PictureType.B or len(held) > _MOST_HELD:
                    yield from held if refresh.is_over(frame) else ()
                    held = []
        yield from (frame for frame in held if refresh.is_over(frame))
        return broken

    def _decode(self, packet: "VideoPacket | None") -> list[VideoFrame] | None:
        self._codec.skip_frame = "NONREF" if self.skip_unreferenced else "DEFAULT"
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            return None
        return None if not self._lenient and any(frame.is_corrupt for frame in frames) else frames
