"""Spoils graded pictures in ways whose effect on the grade is known by construction."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from heroframe.arrays import Array, Picture
from heroframe.learning.lettering import Letterer
from heroframe.learning.title_art import title_art

# A changed picture, and where text was drawn on it.
Changed = tuple[Picture, Array | None]
Change = Callable[[Picture, Picture, Generator], Changed]
_WHITE = (255, 255, 255)


def _ink(random: Generator) -> tuple[int, ...]:
    inks = [_WHITE, _WHITE, (255, 235, 60), (215, 185, 120), tuple(random.integers(90, 256, 3).tolist())]
    return inks[random.integers(len(inks))]


def subtitles(picture: Picture, other: Picture, random: Generator) -> Changed:
    hand, height = Letterer(picture, random), random.uniform(0.04, 0.08)
    y, style = random.uniform(0.84, 0.95) if random.random() < 0.9 else 0.16, random.random()
    for line in range(random.integers(1, 3)):
        place, ink = (0.5, y - 1.25 * height * line), _WHITE if style < 0.8 else (255, 235, 60)
        hand.write(place, height, int(random.integers(7, 44)), ink, outlined=style > 0.3, boxed=style < 0.15)
    return hand.result()


def short_subtitle(picture: Picture, other: Picture, random: Generator) -> Changed:
    """One word, perhaps half lost with the bar that it reached into."""
    hand, place = Letterer(picture, random), (0.5, random.uniform(0.8, 0.99))
    hand.write(place, random.uniform(0.04, 0.09), int(random.integers(3, 8)), _WHITE, outlined=random.random() < 0.7)
    return hand.result()


def title(picture: Picture, other: Picture, random: Generator) -> Changed:
    hand, height = Letterer(picture, random), float(np.exp(random.uniform(np.log(0.045), np.log(0.25))))
    x, y = random.choice([0.5, random.uniform(0.22, 0.78)]), random.uniform(0.2, 0.8)
    ink = (15, 15, 15) if picture.mean() > 165 else _ink(random)
    for line in range(random.integers(1, 4)):
        size = height if line == 0 else max(height * 0.5, 0.04)
        hand.write((x, y + line * (height * 0.6 + 0.04)), size, int(random.integers(5, 20)), ink)
    return hand.result()


def _backdrop(picture: Picture, random: Generator) -> Picture:
    kind, size = random.integers(5), picture.shape[1::-1]
    if kind == 0:
        return (cv2.GaussianBlur(picture, (0, 0), 25) * random.uniform(0.2, 0.9)).astype(np.uint8)
    corners = random.integers(0, (20, 20, 256, 140)[kind - 1], (2, 2, 3) if kind == 4 else (1, 1, 3))
    return cv2.resize(corners.astype(np.uint8), size)  # type: ignore[return-value]


def card(picture: Picture, other: Picture, random: Generator) -> Changed:
    return title(_backdrop(picture, random), other, random)


def logo(picture: Picture, other: Picture, random: Generator) -> Changed:
    hand = Letterer(_backdrop(picture, random) if random.random() < 0.75 else picture, random)
    hand.emblem((0.5, 0.42), random.uniform(0.3, 0.65), _ink(random))
    hand.write((0.5, random.choice([0.42, 0.8])), random.uniform(0.07, 0.16), int(random.integers(4, 16)), _ink(random))
    return hand.result()


def rolling_credits(picture: Picture, other: Picture, random: Generator) -> Changed:
    hand = Letterer(_backdrop(picture, random) if random.random() < 0.6 else picture, random)
    height, ink = random.uniform(0.03, 0.06), _ink(random)
    for x in ((0.5,), (0.33, 0.67), (random.uniform(0.2, 0.8),))[random.integers(3)]:
        for y in np.arange(random.uniform(0.03, 0.4), random.uniform(0.6, 1), height * 1.5):
            hand.write((x, y), height, int(random.integers(8, 18)), ink)
    return hand.result()


def watermark(picture: Picture, other: Picture, random: Generator) -> Changed:
    hand, corner = Letterer(picture, random), (random.choice([0.09, 0.91]), random.choice([0.1, 0.9]))
    if random.random() < 0.5:
        hand.emblem(corner, random.uniform(0.1, 0.18), _WHITE)
    hand.write(corner, random.uniform(0.04, 0.08), int(random.integers(2, 6)), (*_WHITE, 200))
    return hand.result()


def caption(picture: Picture, other: Picture, random: Generator) -> Changed:
    """The thin line of production data that a screener carries."""
    hand, place = Letterer(picture, random), (random.choice([0.25, 0.5, 0.75]), random.choice([0.08, 0.88]))
    hand.write_data(place, random.uniform(0.04, 0.09), (*_WHITE, int(random.integers(140, 256))))
    return hand.result()


def _blur(least: float, most: float) -> Change:
    def change(picture: Picture, other: Picture, random: Generator) -> Changed:
        radius = random.uniform(least, most) * max(picture.shape) / 512
        if random.random() < 0.5:
            return cv2.GaussianBlur(picture, (0, 0), radius), None  # type: ignore[return-value]
        reach = round(2.5 * radius) + 1
        streak, turn = np.zeros((2 * reach + 1,) * 2, np.float32), random.normal(0, 0.6)
        dx, dy = round(reach * np.cos(turn)), round(reach * np.sin(turn))
        cv2.line(streak, (reach - dx, reach - dy), (reach + dx, reach + dy), 1)
        return cv2.filter2D(picture, -1, streak / streak.sum()), None  # type: ignore[return-value]

    return change


def _gain(least: float, most: float, level: float = 0) -> Change:
    """Scale every pixel's distance from `level`."""

    def change(picture: Picture, other: Picture, random: Generator) -> Changed:
        return np.clip(level + (picture - np.float32(level)) * random.uniform(least, most), 0, 255).astype(
            np.uint8
        ), None

    return change


def dissolve(picture: Picture, other: Picture, random: Generator) -> Changed:
    share = random.uniform(0.35, 0.55)
    return cv2.addWeighted(picture, 1 - share, cv2.resize(other, picture.shape[1::-1]), share, 0), None  # type: ignore[return-value]


def black_and_white(picture: Picture, other: Picture, random: Generator) -> Changed:
    return np.repeat(cv2.cvtColor(picture[:, ::-1], cv2.COLOR_RGB2GRAY)[..., None], 3, axis=2), None


@dataclass(frozen=True)
class Degradation:
    change: Change
    # How far the target falls, where 1 makes any picture unusable.
    cost: float
    odds: float


DEGRADATIONS = {
    "subtitles": Degradation(subtitles, 1, 16),
    "title": Degradation(title, 1, 12),
    "card": Degradation(card, 1, 4),
    "logo": Degradation(logo, 1, 5),
    "title_art": Degradation(title_art, 1, 14),
    "credits": Degradation(rolling_credits, 1, 5),
    "smeared": Degradation(_blur(3.5, 8), 1, 7),
    "black": Degradation(_gain(0.02, 0.1), 1, 2),
    "white": Degradation(_gain(0.05, 0.25, 255), 1, 2),
    "blown_out": Degradation(_gain(5, 9, -8), 1, 2),
    "dissolve": Degradation(dissolve, 1, 8),
    "soft": Degradation(_blur(1.2, 2), 1 / 3, 8),
    "dark_grade": Degradation(_gain(0.35, 0.65), 0.1, 9),
    "watermark": Degradation(watermark, 0, 10),
    "black_and_white": Degradation(black_and_white, 0, 6),
}


def degrade(picture: Picture, other: Picture, target: float, random: Generator) -> tuple[str, Changed, float]:
    """One random degradation of a usable picture: its name, the outcome, and the new target."""
    odds = np.array([degradation.odds for degradation in DEGRADATIONS.values()])
    name = str(random.choice(list(DEGRADATIONS), p=odds / odds.sum()))
    cost = DEGRADATIONS[name].cost
    lowered = 0.0 if cost == 1 else max(target - cost, min(target, 0.25))
    return name, DEGRADATIONS[name].change(picture, other, random), lowered
