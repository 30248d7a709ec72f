"""What a container says of a stream beside its packets: a crop, and Dolby Vision's profile."""

import re
import threading
from dataclasses import dataclass

import av.logging
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from heroframe.errors import HeroframeError, Reason
from heroframe.media.container import Container

_LOGGING = threading.Lock()
# FFmpeg's tags: Dolby's own colour space, no stated transfer, and the full range of levels.
_IPT, _UNSPECIFIED, _FULL_RANGE = 15, 2, 2
# Profile 5, and its like for AV1 and for stereo, whose picture no other display can show.
_DOLBY_ONLY = (5, 10, 20)


@dataclass(frozen=True)
class SideData:
    # Pixels to cut off the left, right, top and bottom.
    crop: tuple[int, ...]
    # The profile and the compatibility id, or nothing.
    dolby_vision: tuple[int, ...]


def side_data_of(container: Container, stream: VideoStream) -> SideData:
    """PyAV gives a stream's side data only in FFmpeg's printed summary, and that only while logging is on."""
    with _LOGGING, av.logging.Capture(local=False):
        level = av.logging.get_level()
        av.logging.set_level(av.logging.INFO)
        try:
            summary = container.av.dumps_format()  # type: ignore[attr-defined]
        finally:
            av.logging.set_level(level)
    own = re.split(r"(?m)^  Stream #0:(?=\d)", summary)
    lines = next((part for part in own[1:] if re.match(rf"{stream.index}\D", part)), "").partition("\n    Side data:")[
        2
    ]

    def numbers(pattern: str) -> tuple[int, ...]:
        found = re.search(pattern, lines, re.IGNORECASE)
        return tuple(map(int, found.groups())) if found else ()

    return SideData(
        numbers(r"Frame cropping: (\d+)/(\d+)/(\d+)/(\d+)"),
        numbers(r"DOVI .* profile: (\d+),.* compatibility id: (\d+)"),
    )


def check_dolby_vision(side_data: SideData, frame: VideoFrame) -> None:
    """Refuses a picture that would come out green and purple. A stream without its record is known by its tags."""
    untagged = frame.color_trc == _UNSPECIFIED and frame.color_range == _FULL_RANGE
    bare = frame.colorspace == _IPT or (untagged and frame.side_data.get("DOVI_RPU_BUFFER") is not None)
    profile, compatible = side_data.dolby_vision or (5, not bare)
    if profile in _DOLBY_ONLY and not compatible:
        raise HeroframeError(
            Reason.UNSUPPORTED_CODEC,
            f"this is Dolby Vision profile {profile}, whose colours only Dolby's own decoding gives; "
            "use an HDR10, HLG or SDR version, such as profile 8",
        )
