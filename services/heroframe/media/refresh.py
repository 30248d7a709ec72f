"""When a picture is whole, after decoding has started at a frame that is not intra."""

from functools import cached_property
from typing import Any

import av
from av.packet import Packet
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType, VideoFrame

from heroframe.limits import MAX_FRAME_PIXELS


def spare_decoder(name: str, like: VideoCodecContext) -> VideoCodecContext:
    """A decoder of its own for the same stream."""
    codec = av.CodecContext.create(name, "r")
    assert isinstance(codec, VideoCodecContext)
    codec.extradata, codec.colorspace, codec.color_range = like.extradata, like.colorspace, like.color_range
    codec.color_primaries, codec.color_trc = like.color_primaries, like.color_trc
    codec.thread_count, codec.options = 1, {"max_pixels": str(MAX_FRAME_PIXELS)}
    return codec


class Refresh:
    """With intra refresh, a keyframe only starts a sweep that renews the picture, a strip at a time."""

    def __init__(self, codec: VideoCodecContext) -> None:
        self._codec, self._whole = codec, False
        self._points: list[Packet[Any]] = []

    def note(self, packet: "Packet[Any] | None") -> None:
        if packet and packet.is_keyframe and not self._whole:
            self._points.append(packet)

    def is_over(self, frame: VideoFrame) -> bool:
        """The second refresh is always sound, and is over where the third begins."""
        self._whole = (
            self._whole
            or frame.key_frame
            or frame.pict_type not in (PictureType.P, PictureType.B)
            or (len(self._points) > 2 and (frame.pts or 0) >= (self._points[2].pts or 0))
            or (bool(self._points) and self._began_well)
        )
        return self._whole

    @cached_property
    def _began_well(self) -> bool:
        """H.264's decoder holds frames back for one refresh, even if it could not decode the first frame of it."""
        if self._codec.name != "h264":
            return False
        trial = spare_decoder("h264", self._codec)
        trial.options |= {"err_detect": "explode"}
        try:
            trial.decode(self._points[0])
        except av.FFmpegError:
            return False
        return True
