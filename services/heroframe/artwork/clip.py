"""Pieces of a movie as one silent MP4 that every browser plays."""

import io
from collections.abc import Iterator, Sequence
from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageOps

from heroframe.arrays import Picture
from heroframe.media import bars
from heroframe.media.reader import Reader
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Bars

_LONG_SIDE = 960
_FASTEST_RATE = 31
_BT709 = 1
# With AVX-512, x264 otherwise gives other bytes from run to run.
_X264 = {"preset": "veryfast", "crf": "23", "threads": "1", "x264-params": "cpu-independent=1"}
# A span of one shot, and the bars to cut off it.
Piece = tuple[TimeRange, Bars]


def encode_clip(reader: Reader, pieces: Sequence[Piece]) -> tuple[bytes, tuple[int, int]]:
    """The file and its size, which is the first piece's."""
    source_rate = reader.track.movie.frame_rate
    rate = Fraction(source_rate / np.ceil(source_rate / _FASTEST_RATE)).limit_denominator(1001)
    counts = [max(round((span.end_seconds - span.start_seconds) * rate), 1) for span, _ in pieces]
    file, converter = io.BytesIO(), VideoReformatter()
    # Room for the index at the front, so that it plays while it loads.
    with av.open(file, "w", "mp4", container_options={"moov_size": str(4096 + 40 * sum(counts))}) as output:
        stream = output.add_stream("libx264", rate, dict(_X264))
        codec = stream.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        pictures = (p for piece, count in zip(pieces, counts, strict=True) for p in _steady(reader, piece, count, rate))
        for number, picture in enumerate(pictures):
            if number == 0:
                codec.width, codec.height = size = (
                    max(picture.shape[1] // 2 * 2, 2),
                    max(picture.shape[0] // 2 * 2, 2),
                )
            frame = av.VideoFrame.from_ndarray(_covering(picture, size), "rgb24")
            frame = converter.reformat(
                frame, format="yuv420p", dst_colorspace=_BT709, dst_color_range="MPEG", threads=1
            )
            frame.pts = number
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return file.getvalue(), size


def _steady(reader: Reader, piece: Piece, count: int, rate: Fraction) -> Iterator[Picture]:
    """The frame on screen at each tick of a constant rate."""
    (span, cut_off), made = piece, 0
    current = reader.shown_at(span.start_seconds)
    following = reader.frames(current.time_seconds + 1e-3, span.end_seconds)
    while made < count:
        later = next(following, None)
        until = min(round((later.time_seconds - span.start_seconds) * rate), count) if later else count
        if until > made:
            yield from [bars.crop(current.picture(_LONG_SIDE, wary=True), cut_off)] * (until - made)
        made, current = max(made, until), later or current


def _covering(picture: Picture, size: tuple[int, int]) -> Picture:
    if 0 <= picture.shape[1] - size[0] < 2 and 0 <= picture.shape[0] - size[1] < 2:
        return np.ascontiguousarray(picture[: size[1], : size[0]])
    return np.asarray(ImageOps.fit(Image.fromarray(picture), size))
