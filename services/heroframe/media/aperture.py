"""Which part of the stored picture is the picture, and the shape of its pixels."""

import struct

from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from heroframe.media import mxf
from heroframe.media.container import Container
from heroframe.media.mxf import Rectangle
from heroframe.media.side_data import SideData
from heroframe.v1.stages_pb2 import Aperture, Bars, Track

# Tape formats such as IMX store the lines of the vertical blanking interval above the picture's own.
_ACTIVE_LINES = {(720, 608): 576, (720, 512): 486}
_TELEVISION_RATIOS = (4 / 3, 16 / 9)
_SIDE_BY_SIDE, _TOP_AND_BOTTOM, _RIGHT_EYE_FIRST = 1, 2, 1
# No film is narrower or wider than these, so an eye that seems to be has been squeezed to half.
_NARROWEST, _WIDEST = 1.25, 2.6


def pixel_shape(stream: VideoStream, track: Track) -> float:
    return track.aperture.pixel_shape or float(stream.sample_aspect_ratio or 1)


def find_aperture(container: Container, stream: VideoStream, side_data: SideData, first: VideoFrame) -> Aperture | None:
    """None where the whole of it is shown."""
    whole, shape = Rectangle(0, 0, first.width, first.height), pixel_shape(stream, Track())
    ratio = shape * whole.width / whole.height
    shown = _cropped(whole, side_data.crop)
    if shown == whole:
        if container.kind == "mxf":
            shown = mxf.display_rectangle(container.head(mxf.HEADER_BYTES), whole.width, whole.height) or whole
        if shown == whole and (first.interlaced_frame or stream.codec_context.name == "mpeg2video"):
            lines = _ACTIVE_LINES.get((whole.width, whole.height), whole.height)
            shown = Rectangle(0, whole.height - lines, whole.width, lines)
        # FFmpeg spreads the ratio that was meant for this part over the whole.
        if container.kind == "mxf" or any(abs(ratio - usual) < 0.01 for usual in _TELEVISION_RATIOS):
            shape = ratio * shown.height / shown.width
    shown, shape = _left_eye(first, shown, shape)
    if shown == whole:
        return None
    edges = Bars(
        left=shown.left / whole.width,
        top=shown.top / whole.height,
        right=1 - (shown.left + shown.width) / whole.width,
        bottom=1 - (shown.top + shown.height) / whole.height,
    )
    return Aperture(edges=edges, pixel_shape=shape, stored_height=whole.height)


def _cropped(whole: Rectangle, crop: tuple[int, ...]) -> Rectangle:
    left, right, top, bottom = crop or (0, 0, 0, 0)
    inner = Rectangle(left, top, whole.width - left - right, whole.height - top - bottom)
    return inner if min(inner.width, inner.height) > 0 else whole


def _left_eye(first: VideoFrame, both: Rectangle, shape: float) -> tuple[Rectangle, float]:
    """Of 3D that the container or the codec declares."""
    stereo = first.side_data.get("STEREO3D")
    packing, flags = struct.unpack_from("=ii", bytes(stereo)) if stereo else (0, 0)
    second, flat = flags & _RIGHT_EYE_FIRST, first.side_data.get("SPHERICAL") is None
    if packing == _SIDE_BY_SIDE:
        eye = both._replace(left=both.left + second * both.width // 2, width=max(both.width // 2, 1))
        return eye, shape * (2 if flat and shape * eye.width / eye.height < _NARROWEST else 1)
    if packing == _TOP_AND_BOTTOM:
        eye = both._replace(top=both.top + second * both.height // 2, height=max(both.height // 2, 1))
        return eye, shape / (2 if flat and shape * eye.width / eye.height > _WIDEST else 1)
    return both, shape
