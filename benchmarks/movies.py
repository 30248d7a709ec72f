"""Generates movies from the photos that scikit-image ships. `python -m benchmarks.movies FILE` writes the demo."""

import sys
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from heroframe.arrays import Picture

Size = tuple[int, int]
# Each photo, with the height of its subject as a share of its own.
PHOTOS = {
    "rocket": 0.55,
    "astronaut": 0.25,
    "coffee": 0.5,
    "chelsea": 0.5,
    "motorcycle": 0.5,
    "camera": 0.33,
    "hubble_deep_field": 0.5,
}


def write_movie(
    path: Path,
    pictures: Iterable[Picture],
    *,
    rate: Fraction | int = 24,
    codec: str = "libx264",
    pixels: str = "yuv420p",
    times: Iterable[float] | None = None,
    **options: str,
) -> Path:
    """`options` go to the encoder; `times` gives a variable frame rate."""
    stamps = iter(times) if times else None
    with av.open(path, "w") as file:
        defaults = {"preset": "veryfast", "crf": "20"} if codec in ("libx264", "libx265") else {}
        stream = file.add_stream(codec, rate=rate, options=defaults | options)
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.pix_fmt, encoder.time_base = pixels, Fraction(1, 1000) if stamps else 1 / Fraction(rate)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            if number == 0:
                encoder.width, encoder.height, encoder.colorspace = frame.width, frame.height, 6
            frame.pts, frame.time_base = round(next(stamps) * 1000) if stamps else number, encoder.time_base
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def photo(name: str) -> Picture:
    picture = data.stereo_motorcycle()[0] if name == "motorcycle" else getattr(data, name)()
    return np.dstack([picture] * 3) if picture.ndim == 2 else picture


def shot(name: str, frames: int, size: Size) -> Iterator[Picture]:
    """A slow push into one photo."""
    picture = photo(name)
    height, width = picture.shape[:2]
    for step in range(frames):
        scale = max(size[0] / width, size[1] / height) * (1 + 0.001 * step)
        top = np.clip(PHOTOS[name] * height * scale - size[1] / 2, 0, height * scale - size[1])
        move = np.array([[scale, 0, (size[0] - width * scale) / 2], [0, scale, -top]])
        yield cv2.warpAffine(picture, move, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)  # type: ignore[misc]


def lettered(picture: Picture, text: str, height: float = 0.12, y: float = 0.5) -> Picture:
    image = Image.fromarray(picture)
    font, place = ImageFont.load_default(height * image.height), (image.width / 2, y * image.height)
    ImageDraw.Draw(image).text(place, text, "white", font, "mm", align="center", stroke_width=1, stroke_fill="black")
    return np.asarray(image)


def card(text: str, frames: int, size: Size) -> Iterator[Picture]:
    yield from [lettered(np.zeros((size[1], size[0], 3), np.uint8), text)] * frames


def fade_in(pictures: Iterable[Picture], frames: int) -> Iterator[Picture]:
    return ((picture * min(step / frames, 1)).astype(np.uint8) for step, picture in enumerate(pictures))


def demo(size: Size = (960, 540), shot_frames: int = 72) -> Iterator[Picture]:
    """A title, seven shots of which the first fades in, and credits."""
    first, *others = (shot(name, shot_frames, size) for name in PHOTOS)
    ending = card("Photographs\nscikit-image\n\nThe End", shot_frames, size)
    return chain(card("HEROFRAME\npresents", shot_frames, size), fade_in(first, shot_frames // 3), *others, ending)


def short_clips(folder: Path) -> list[Path]:
    """Four different movies of two short shots each."""
    pairs = (("astronaut", "coffee"), ("chelsea", "rocket"), ("camera", "motorcycle"), ("coffee", "camera"))
    return [write_movie(folder / f"{a}.mp4", chain(shot(a, 12, (256, 144)), shot(b, 12, (256, 144)))) for a, b in pairs]


if __name__ == "__main__":
    write_movie(Path(sys.argv[1]), demo())
