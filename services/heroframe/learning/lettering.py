"""Draws made-up writing, in several scripts, to teach what overlaid text looks like."""

import subprocess
from functools import cache

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from heroframe.arrays import Array, Picture
from heroframe.errors import HeroframeError, Reason

_LATIN = "eeeettaaooiinnsshhrrdlcumwfgypbvk"
_DATA = (
    "{:02}:{:02}:{:02}:{:02}",
    "TCR 01:{:02}:{:02}:{:02}",
    "REEL {} SC{:03} v{}",
    "{}fps {}00x{}0",
    "COPY {}{}-{}{}",
)
# Fontconfig's language, a range of its letters, and how often it is drawn.
_SCRIPTS = {
    "en": (_LATIN, 12),
    "ru": ("".join(map(chr, range(0x430, 0x450))), 1),
    "el": ("".join(map(chr, range(0x3B1, 0x3CA))), 1),
    "ar": ("".join(map(chr, range(0x627, 0x63B))), 1),
    "he": ("".join(map(chr, range(0x5D0, 0x5EB))), 1),
    "hi": ("".join(map(chr, range(0x915, 0x93A))), 1),
    "th": ("".join(map(chr, range(0xE01, 0xE2F))), 1),
    "ja": ("".join(map(chr, [*range(0x3042, 0x3094), *range(0x4E00, 0x4F00)])), 2),
    "ko": ("".join(map(chr, range(0xAC00, 0xD000, 28))), 1),
}


@cache
def _listed(pattern: str) -> list[str]:
    try:
        listed = subprocess.run(
            ["fc-list", pattern, "-f", "%{file}\n"], capture_output=True, text=True, check=True
        ).stdout
    except OSError:
        listed = ""
    if not listed:
        message = f"no font matches {pattern!r}; install fontconfig, and the DejaVu, Noto core and Noto CJK fonts"
        raise HeroframeError(Reason.MODEL_UNAVAILABLE, message)
    return sorted(set(listed.splitlines()))


def every_font() -> list[str]:
    """Those with the Latin alphabet, however decorative."""
    return _listed(":charset=41-5a 61-7a:scalable=true:symbol=false")


@cache
def _fonts(language: str) -> list[str]:
    """Plain ones, as subtitles use, where there are any."""
    every = _listed(f":lang={language}")
    return [file for file in every if "noto" in file.lower() or "dejavu" in file.lower()] or every


class Letterer:
    """Writes on one picture in one hand, and keeps a mask of where it wrote."""

    def __init__(self, picture: Picture, random: Generator) -> None:
        self._image = Image.fromarray(picture)
        self._mask = Image.new("L", self._image.size)
        self._random = random
        odds = np.array([weight for _, weight in _SCRIPTS.values()])
        self._language = str(random.choice(list(_SCRIPTS), p=odds / odds.sum()))
        self._font = str(random.choice(_fonts(self._language)))
        self._case = (str.upper, str.title, str.capitalize)[random.integers(3)]

    def write(
        self,
        centre: tuple[float, float],
        height: float,
        letters: int,
        colour: tuple[int, ...],
        *,
        outlined: bool = False,
        boxed: bool = False,
    ) -> None:
        """One line. `centre` and `height` are shares of the picture."""
        alphabet = list(_SCRIPTS[self._language][0])
        words = ["".join(self._random.choice(alphabet, self._random.integers(2, 9))) for _ in range(letters)]
        self._draw(self._case(" ".join(words)[:letters].strip()), centre, height, colour, outlined, boxed)

    def write_data(self, centre: tuple[float, float], height: float, colour: tuple[int, ...]) -> None:
        """A timecode, a reel's number or the like."""
        self._font = str(self._random.choice(_fonts("en")))
        form = str(self._random.choice(_DATA))
        self._draw(form.format(*self._random.integers(0, 60, 4)), centre, height, colour, False, False)

    def _draw(
        self,
        line: str,
        centre: tuple[float, float],
        height: float,
        colour: tuple[int, ...],
        outlined: bool,
        boxed: bool,
    ) -> None:
        width, tall = self._image.size
        font = ImageFont.truetype(self._font, max(round(height * tall), 7))
        while len(line) > 2 and font.getlength(line) > 0.92 * width:
            line = line[:-1]
        pen, place = ImageDraw.Draw(self._image, "RGBA"), (centre[0] * width, centre[1] * tall)
        box = pen.textbbox(place, line, font, anchor="mm")
        if boxed:
            pen.rectangle((box[0] - 4, box[1] - 3, box[2] + 4, box[3] + 3), (0, 0, 0, 170))
        pen.text(place, line, colour, font, anchor="mm", stroke_width=int(outlined), stroke_fill="black")
        ImageDraw.Draw(self._mask).rectangle(box, 255)

    def emblem(self, centre: tuple[float, float], size: float, colour: tuple[int, ...]) -> None:
        """A few shapes that pass for a logo."""
        pen, (width, tall) = ImageDraw.Draw(self._image, "RGBA"), self._image.size
        for shrink in np.sort(self._random.uniform(0.3, 1, 3))[::-1]:
            circle = (centre[0] * width, centre[1] * tall, max(size * tall * shrink / 2, 2))
            sides, turn = int(self._random.choice([3, 4, 5, 6, 40])), int(self._random.integers(90))
            fill = (*self._random.integers(0, 256, 3).tolist(), 220) if self._random.random() < 0.5 else None
            pen.regular_polygon(circle, sides, turn, fill, colour, max(round(size * 12), 1))

    def result(self) -> tuple[Picture, Array]:
        return np.asarray(self._image), np.asarray(self._mask)
