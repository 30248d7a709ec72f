"""A decoded frame, and the pictures made from it: upright, in square pixels, in sRGB."""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Interpolation, VideoReformatter

from heroframe.arrays import Array, Picture
from heroframe.media.colour import drop_reserved_tags, is_plain, matrix_of, on_white, to_srgb
from heroframe.media.combing import is_combed
from heroframe.media.filters import deinterlaced
from heroframe.v1.stages_pb2 import Track

# Everything but the delivered image is measured on a picture with this long side.
ANALYSIS_SIDE = 512
THUMBPRINT_SIZE = (96, 54)
_STRIP_PIXELS = 48
# A picture with pixels of this shape has lost every other line, as in top-and-bottom 3D. It gets its height back.
_HALVED = (0.45, 0.55)
_FAITHFUL = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def display_size(raw: VideoFrame, pixel_shape: float) -> tuple[int, int]:
    width, height = raw.width, raw.height
    if _HALVED[0] < pixel_shape < _HALVED[1]:
        height = round(height / pixel_shape)
    # Some encoders write a ratio a hair off square; resampling for it would only blur.
    elif abs(pixel_shape - 1) >= 0.01:
        width = max(round(width * pixel_shape), 1)
    return (height, width) if _quarter_turns(raw) % 2 else (width, height)


def brightness(picture: Picture) -> Array:
    """Green, which chroma noise disturbs least; but a strong red or blue is not dark."""
    red, green, blue = cv2.split(picture)
    return np.maximum(green, np.maximum(red, blue) // 3)  # type: ignore[no-any-return]


def is_mirrored(raw: VideoFrame) -> bool:
    """Any mirror is one from top to bottom, followed by the rotation that FFmpeg reports."""
    matrix = raw.side_data.get("DISPLAYMATRIX")
    return bool(matrix and np.linalg.det(np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2]) < 0)


def has_alpha(raw: VideoFrame) -> bool:
    """A palette's colours each have one."""
    return raw.format.has_palette or any(part.is_alpha for part in raw.format.components)


def _quarter_turns(raw: VideoFrame) -> int:
    return round(raw.rotation / 90) % 4


class Converter:
    """Keeps one scaler for each use, since setting one up costs more than running it."""

    def __init__(self, track: Track, pixel_shape: float) -> None:
        self._track = track
        self.pixel_shape = pixel_shape
        self._scalers: defaultdict[tuple[int, int], VideoReformatter] = defaultdict(VideoReformatter)

    def __call__(self, raw: VideoFrame, size: tuple[int, int], method: int, turns: int) -> Picture:
        """`raw` as RGB of `size`, after `turns` quarter turns anticlockwise."""
        width, height = size[::-1] if turns % 2 else size
        drop_reserved_tags(raw)
        plain, clear = is_plain(raw), has_alpha(raw) and not self._track.opaque
        scaled = self._scalers[size].reformat(
            raw,
            width,
            height,
            ("rgba" if plain else "rgba64le") if clear else "rgb24" if plain else "rgb48le",
            src_colorspace=None if raw.format.is_rgb else matrix_of(raw),
            interpolation=method,
            src_color_range=raw.color_range,
            threads=1,
        )
        stored: Array = scaled.to_ndarray()
        pixels = stored[..., :3] if plain else to_srgb(stored[..., :3], raw.color_trc, raw.color_primaries)
        if clear:
            alpha = (stored[..., 3] >> (0 if plain else 8)).astype(np.uint8)
            pixels = on_white(pixels, alpha, premultiplied=self._track.movie.codec == "exr")
        return np.ascontiguousarray(np.rot90(pixels[::-1] if self._track.mirrored else pixels, turns))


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
        return self._convert(self._progressive(wary=True), self.size, _FAITHFUL, _quarter_turns(self.raw))

    def picture(self, side: int = ANALYSIS_SIDE, *, wary: bool = False) -> Picture:
        """The same picture, with a long side of at most `side`. `wary` seeks combing that no flag declares."""
        scale = min(side / max(self.size), 1)
        width, height = (max(round(length * scale), 1) for length in self.size)
        return self._convert(
            self._progressive(wary=wary), (width, height), Interpolation.AREA, _quarter_turns(self.raw)
        )

    def thumbprint(self) -> Picture:
        """A very cheap, very small picture, for comparing frames."""
        return self._convert(self.raw, THUMBPRINT_SIZE, Interpolation.FAST_BILINEAR, _quarter_turns(self.raw))

    def miniature(self) -> Picture:
        """A thumbprint whose pixels are each the mean of sixteen, so that fine detail does not flicker as it moves."""
        size = 4 * THUMBPRINT_SIZE[0], 4 * THUMBPRINT_SIZE[1]
        sampled = self._convert(self.raw, size, Interpolation.FAST_BILINEAR, _quarter_turns(self.raw))
        return cv2.resize(sampled, THUMBPRINT_SIZE, interpolation=cv2.INTER_AREA)  # type: ignore[return-value]

    def lines(self) -> tuple[Array, Array]:
        """The brightness of a few pixels from every row, and from every column, at full size."""
        (width, height), turns = self.size, _quarter_turns(self.raw)
        rows = self._convert(self.raw, (_STRIP_PIXELS, height), Interpolation.POINT, turns)
        columns = self._convert(self.raw, (width, _STRIP_PIXELS), Interpolation.POINT, turns)
        return brightness(rows), brightness(columns).T

    def _progressive(self, *, wary: bool) -> VideoFrame:
        drop_reserved_tags(self.raw)
        return deinterlaced(self.raw) if self.raw.interlaced_frame or (wary and is_combed(self.raw)) else self.raw
