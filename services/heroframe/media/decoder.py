"""Packets in, sound frames out: whatever depends on a damaged packet is dropped and reported."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import av
from av.packet import Packet
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_FRAME_PIXELS

VideoPacket = Packet  # type: ignore[type-arg]


@dataclass(frozen=True)
class Lost:
    """A packet that gave no sound frame."""

    pts: int | None


class Decoder:
    def __init__(self, stream: VideoStream, *, lenient: bool, threads: int = 1) -> None:
        self._codec = stream.codec_context
        self._lenient = lenient
        if not self._codec.is_open:
            self._codec.thread_type = "AUTO"
            self._codec.thread_count = threads
            # Left alone, decoders paint over damage and carry on.
            self._codec.options = {"max_pixels": str(MAX_FRAME_PIXELS), "err_detect": "0" if lenient else "explode"}

    def skip_unreferenced(self, skip: bool) -> None:
        """Leave out the coming frames that no other frame depends on. The rest stay exact."""
        self._codec.skip_frame = "NONREF" if skip else "DEFAULT"

    def run(self, packets: Iterable[VideoPacket]) -> Iterator[VideoFrame | Lost]:
        """Decode from a clean state to the last packet."""
        self._codec.flush_buffers()
        broken = False
        for packet in packets:
            if packet.has_sidedata("encryption_info"):
                raise HeroframeError(Reason.ENCRYPTED, "the video is encrypted (DRM); supply a clear copy")
            if broken and packet.is_keyframe:
                self._codec.flush_buffers()
                broken = False
            frames = None if broken or (packet.is_corrupt and not self._lenient) else self._decode(packet)
            if frames is None:
                broken = not self._lenient
                yield Lost(packet.pts)
            else:
                yield from frames
        if not broken:
            last = self._decode(None)
            yield from [Lost(None)] if last is None else last

    def _decode(self, packet: VideoPacket | None) -> list[VideoFrame] | None:
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            return None
        return None if any(frame.is_corrupt for frame in frames) else frames
