"""A decoded frame, and the pictures made from it: upright, in square pixels, in sRGB."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Interpolation, VideoReformatter

from heroframe.arrays import Array, Picture
from heroframe.media.colour import drop_reserved_tags, is_hdr, matrix_of, tone_map

# Everything but the delivered image is measured on a picture with this long side.
ANALYSIS_SIDE = 512
THUMBPRINT_SIZE = (96, 54)
_STRIP_PIXELS = 48
_FAITHFUL = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def display_size(raw: VideoFrame, pixel_shape: Fraction) -> tuple[int, int]:
    width = max(round(raw.width * pixel_shape), 1)
    # Some encoders write a ratio a hair off square; resampling for it would only blur.
    if abs(pixel_shape - 1) < 0.01:
        width = raw.width
    return (raw.height, width) if _quarter_turns(raw) % 2 else (width, raw.height)


def brightness(picture: Picture) -> Array:
    """Green, which chroma noise disturbs least; but a strong red or blue is not dark."""
    red, green, blue = cv2.split(picture)
    return np.maximum(green, np.maximum(red, blue) // 3)  # type: ignore[no-any-return]


def is_mirrored(raw: VideoFrame) -> bool:
    """Any mirror is one from top to bottom, followed by the rotation that FFmpeg reports."""
    matrix = raw.side_data.get("DISPLAYMATRIX")
    return bool(matrix and np.linalg.det(np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2]) < 0)


def _quarter_turns(raw: VideoFrame) -> int:
    return round(raw.rotation / 90) % 4


class Converter:
    """Keeps one scaler for each use, since setting one up costs more than running it."""

    def __init__(self, pixel_shape: Fraction, *, mirrored: bool) -> None:
        self._mirrored = mirrored
        self.pixel_shape = pixel_shape
        self._scalers: defaultdict[tuple[int, int], VideoReformatter] = defaultdict(VideoReformatter)

    def __call__(self, raw: VideoFrame, size: tuple[int, int], method: int, turns: int) -> Picture:
        """`raw` as RGB of `size`, after `turns` quarter turns anticlockwise."""
        width, height = size[::-1] if turns % 2 else size
        drop_reserved_tags(raw)
        scaled = self._scalers[size].reformat(
            raw,
            width,
            height,
            "rgb48le" if is_hdr(raw) else "rgb24",
            src_colorspace=None if raw.format.is_rgb else matrix_of(raw),
            interpolation=method,
            src_color_range=raw.color_range,
            threads=1,
        )
        pixels: Array = scaled.to_ndarray()
        if is_hdr(raw):
            pixels = tone_map(pixels, raw.color_trc, raw.color_primaries)
        return np.ascontiguousarray(np.rot90(pixels[::-1] if self._mirrored else pixels, turns))


@dataclass(frozen=True)
class Frame:
    time_seconds: float
    raw: VideoFrame
    _convert: Converter

    @property
    def size(self) -> tuple[int, int]:
        return display_size(self.raw, self._convert.pixel_shape)

    def full(self) -> Picture:
        """The picture to deliver."""
        return self._convert(self._progressive(), self.size, _FAITHFUL, _quarter_turns(self.raw))

    def picture(self, side: int = ANALYSIS_SIDE) -> Picture:
        """The same picture, with a long side of at most `side`."""
        scale = min(side / max(self.size), 1)
        width, height = (max(round(length * scale), 1) for length in self.size)
        return self._convert(self._progressive(), (width, height), Interpolation.AREA, _quarter_turns(self.raw))

    def thumbprint(self) -> Picture:
        """A very cheap, very small picture, for comparing frames."""
        return self._convert(self.raw, THUMBPRINT_SIZE, Interpolation.FAST_BILINEAR, _quarter_turns(self.raw))

    def lines(self) -> tuple[Array, Array]:
        """The brightness of a few pixels from every row, and from every column, at full size."""
        (width, height), turns = self.size, _quarter_turns(self.raw)
        rows = self._convert(self.raw, (_STRIP_PIXELS, height), Interpolation.POINT, turns)
        columns = self._convert(self.raw, (width, _STRIP_PIXELS), Interpolation.POINT, turns)
        return brightness(rows), brightness(columns).T

    def _progressive(self) -> VideoFrame:
        if not self.raw.interlaced_frame:
            return self.raw
        # This filter rebuilds the frame from one field; those that compare fields need its neighbours.
        graph = av.filter.Graph()
        raw = self.raw
        entry = graph.add_buffer(width=raw.width, height=raw.height, format=raw.format, time_base=Fraction(1, 25))
        graph.link_nodes(entry, graph.add("estdif", "mode=frame"), graph.add("buffersink")).configure()
        graph.push(raw)
        graph.push(None)
        woven = graph.pull()
        assert isinstance(woven, VideoFrame)
        return woven
