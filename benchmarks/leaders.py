"""Drawn line-up: countdown leaders, clocks, slates and test cards of many designs. Nothing learns from them."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from heroframe.arrays import Picture

SIZE = WIDTH, HEIGHT = 480, 270
_CENTRE = (WIDTH / 2, HEIGHT / 2)
_BARS = [(1, 1, 1), (1, 1, 0), (0, 1, 1), (0, 1, 0), (1, 0, 1), (1, 0, 0), (0, 0, 1), (0, 0, 0)]
_GROUNDS = [(90, 90, 90), (190, 190, 190), (196, 164, 112), (10, 10, 10), (20, 50, 140), (150, 30, 30), (30, 110, 80)]
_FACTS = ("TITLE  The Long Way", "EPISODE 104   TRT 00:42:10", "AUDIO 1+2 STEREO", "16:9  25 FPS", "TX 12 MAY")
Pen = ImageDraw.ImageDraw


def _box(radius: float, centre: tuple[float, float] = _CENTRE) -> list[float]:
    return [centre[0] - radius, centre[1] - radius, centre[0] + radius, centre[1] + radius]


def _write(pen: Pen, place: tuple[float, float], text: str, size: float, ink: str, anchor: str = "mm") -> None:
    pen.text(place, text, ink, ImageFont.load_default(size), anchor, stroke_width=int(size / 60))


def _countdown(pen: Pen, ink: str, random: Generator) -> None:
    radius = random.uniform(80, 125)
    if random.random() < 0.7:
        pen.pieslice(
            _box(random.choice([radius, 400])), -90, random.uniform(-80, 260), tuple(random.integers(60, 200, 3))
        )
    if random.random() < 0.7:
        pen.line([0, _CENTRE[1], WIDTH, _CENTRE[1]], ink, 2)
        pen.line([_CENTRE[0], 0, _CENTRE[0], HEIGHT], ink, 2)
    for ring in range(random.integers(3)):
        pen.ellipse(_box(radius - 14 * ring), None, str(random.choice([ink, "white"])), int(random.integers(2, 9)))
    _write(pen, _CENTRE, str(random.integers(2, 11)), random.uniform(90, 170), ink)


def _clock(pen: Pen, ink: str, random: Generator) -> None:
    centre, hand = np.array([random.choice([130, 350]), HEIGHT / 2]), random.integers(60)
    for second in range(60):
        way = np.array([np.sin(second * np.pi / 30), -np.cos(second * np.pi / 30)])
        inner = 0 if second == hand else 88 if second % 5 == 0 else 98
        pen.line([*(centre + inner * way), *(centre + 106 * way)], ink, 3)
        if second % 10 == 0:
            _write(pen, tuple(centre + 72 * way), str(-second % 60), 16, ink)
    for line, fact in enumerate(_FACTS[: random.integers(5)]):
        _write(pen, (270 if centre[0] < 200 else 20, 80 + 32 * line), fact, 14, ink, "lm")


def _slate(pen: Pen, ink: str, random: Generator) -> None:
    clapper = random.random() < 0.6
    for left in range(-40, WIDTH, 80) if clapper else ():
        pen.polygon([left, 0, left + 40, 0, left + 70, 50, left + 30, 50], ink)
    for line, fact in enumerate(("PROD.  The Long Way", "SCENE 12    TAKE 3", "DIRECTOR") if clapper else _FACTS):
        top = 60 + line * (70 if clapper else 34)
        pen.line([0, top, WIDTH * clapper, top], ink, 3)
        _write(pen, (30, top + 30 * clapper), fact, 22, ink, "lm")


def _bars(pen: Pen, ink: str, random: Generator) -> None:
    level, bottom = random.choice([191, 255]), HEIGHT * random.choice([0.6, 0.75, 1])
    for place, colour in enumerate(_BARS):
        pen.rectangle([place * 60, 0, place * 60 + 60, bottom], tuple(level * part for part in colour))
        pen.rectangle([place * 60, bottom, place * 60 + 60, HEIGHT], (place * 36,) * 3)
    if random.random() < 0.5:
        pen.rectangle([140, 100, 340, 140], "black")
        _write(pen, (240, 120), "STUDIO 4", 26, "white")


def _test_card(pen: Pen, ink: str, random: Generator) -> None:
    for place in range(0, WIDTH, int(random.integers(20, 40))):
        pen.line([place, 0, place, HEIGHT], ink, 2)
        pen.line([0, place, WIDTH, place], ink, 2)
    pen.ellipse(_box(120), "black", "white", 3)
    for place, colour in enumerate(_BARS):
        left = 140 + 25 * place
        pen.rectangle([left, 75, left + 25, 120], tuple(200 * part for part in colour))
        pen.rectangle([left, 170, left + 25, 200], (place * 36,) * 3)
        for stripe in range(left, left + 25, 9 - place):
            pen.line([stripe, 128, stripe, 164], "white")


DESIGNS: dict[str, Callable[[Pen, str, Generator], None]] = {
    "countdown": _countdown,
    "clock": _clock,
    "slate": _slate,
    "bars": _bars,
    "test card": _test_card,
}


def leader(design: str, seed: int) -> Picture:
    """Some are worn, as film is."""
    random = np.random.default_rng(seed)
    ground = _GROUNDS[random.integers(len(_GROUNDS))]
    image = Image.new("RGB", SIZE, ground)
    DESIGNS[design](ImageDraw.Draw(image), "black" if np.mean(ground) > 80 else "white", random)
    picture = np.asarray(image, np.float32)
    if random.random() < 0.4:
        y, x = np.indices((HEIGHT, WIDTH))
        vignette = 1 - (np.hypot(x - _CENTRE[0], y - _CENTRE[1]) / 380)[..., None] ** 2
        picture = cv2.GaussianBlur(picture, (0, 0), 0.9) * vignette + random.normal(0, 9, (HEIGHT, WIDTH, 1))
        picture[:, random.integers(WIDTH, size=4)] *= 0.6
    return np.clip(picture, 0, 255).astype(np.uint8)
