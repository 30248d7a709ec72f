"""Reels of takes that are joined by cuts, dissolves, wipes and fades, so that every transition is known."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from heroframe.arrays import Array
from heroframe.learning.shipped.takes import HEIGHT, WIDTH, Deck, Footage, disturbed, filmed

_JOINS = {"cut": 0.46, "dissolve": 0.22, "wipe": 0.17, "push": 0.02, "fade": 0.13}
_SLIDE_JOINS = (0.8, 0.12, 0.04, 0.04, 0)


def reel(footage: Footage, count: int, random: Generator) -> tuple[Array, Array]:
    """So many miniatures, and whether each lies in a transition or is the first after a cut."""
    deck = Deck(footage, random) if random.random() < 0.1 else None
    takes, pace = _Takes(footage, random), random.choice([30, 90, 150, 200])
    frames, joined, leaving = list[Array](), list[bool](), 0
    join, tail = "cut", np.zeros((0, HEIGHT, WIDTH, 3), np.float32)
    while len(frames) < count:
        following = str(random.choice(list(_JOINS), p=_SLIDE_JOINS if deck else list(_JOINS.values())))
        entering = leaving
        leaving = 0 if following == "cut" else int(np.exp(random.uniform(np.log(4), np.log(24 if deck else 64))))
        clean = int(random.integers(10 if deck else 6, pace))
        take = deck.slide(entering + clean + leaving) if deck else takes.next(entering, clean, leaving)
        mixed = list(_mixed(join, tail, take[:entering], random))
        frames += [*mixed, *take[entering : entering + clean]]
        joined += [True] * len(mixed) + [bool(joined) and not mixed] + [False] * (clean - 1)
        join, tail = following, take[entering + clean :]
    return _printed(np.array(frames[:count]), np.array(joined[:count]), random)


class _Takes:
    """Most follow each other as in their film, since the cuts within a scene are the hard ones."""

    def __init__(self, footage: Footage, random: Generator) -> None:
        self._footage, self._random = footage, random
        self._choose()

    def _choose(self) -> None:
        lengths = np.array([len(film) for film in self._footage.films]) ** 0.6
        self._film = self._footage.films[self._random.choice(len(lengths), p=lengths / lengths.sum())]
        self._place = int(self._random.integers(len(self._film)))

    def next(self, entering: int, clean: int, leaving: int) -> Array:
        random, count, stills = self._random, entering + clean + leaving, self._footage.stills
        still, other = (stills[place] for place in random.integers(len(stills), size=2))
        kind = random.random()
        if kind < 0.05:
            return Deck(self._footage, random).slide(count)
        if kind < 0.07:
            return np.ones((count, HEIGHT, WIDTH, 1), np.float32) * random.uniform(30, 255, 3).astype(np.float32)
        if kind < 0.4:
            take = filmed(still[None], count, random)
        else:
            if kind < 0.55 or len(self._film) < 3:
                self._choose()
            self._place = (self._place + 1) % len(self._film)
            take = filmed(self._film[self._place], count, random, close=random.random() < 0.2)
        return disturbed(take, other, random)


def _mixed(join: str, old: Array, new: Array, random: Generator) -> Iterator[Array]:
    along = np.arange(1, len(old) + 1, dtype=np.float32) / (len(old) + 1)
    along = along * along * (3 - 2 * along) if random.random() < 0.25 else along
    if join == "fade":
        yield from _faded(old, new, random)
    elif join == "push":
        axis, backward = int(random.random() < 0.3), random.random() < 0.5
        for a, b, share in zip(old, new, along, strict=True):
            length = a.shape[1 - axis]
            start = round(length * (1 - share if backward else share))
            yield np.concatenate((b, a) if backward else (a, b), 1 - axis).take(range(start, start + length), 1 - axis)
    elif join != "cut":
        order, soft = _wipe_order(random), random.choice([0.01, 0.01, 0.1, 0.5, 1])
        if join == "dissolve":  # Some are made of specks.
            order, soft = (random.random((HEIGHT, WIDTH, 1)), 0.6) if random.random() < 0.15 else (order * 0 + 0.5, 1e3)
        for a, b, share in zip(old, new, along, strict=True):
            yield a + (b - a) * np.clip((share * (1 + soft) - order) / soft, 0, 1).astype(np.float32)


def _faded(old: Array, new: Array, random: Generator) -> Iterator[Array]:
    """Through black, which may be held, or through white. One side may be a cut."""
    black = random.random() < 0.75
    plain, turn = np.full_like(old[0], 0 if black else 255), int(random.integers(len(old) + 1))
    turn = int(random.choice([0, len(old), turn, turn, len(old) // 2])) if black else len(old) // 2
    curve = random.choice([1, 1, 2, 0.6])
    yield from (plain + (old[n] - plain) * (1 - (n + 1) / (turn + 0.3)) ** curve for n in range(turn))
    yield from [plain] * int(random.choice([0, 0, 3, 12, 40]) if black else 0)
    yield from (plain + (new[n] - plain) * ((n - turn) / (len(new) - turn)) ** curve for n in range(turn, len(new)))


def _wipe_order(random: Generator) -> Array:
    """When each pixel changes, from 0 to 1."""
    y, x = np.indices((HEIGHT, WIDTH)) - np.array([HEIGHT, WIDTH])[:, None, None] / 2
    angle = random.choice([0, 0, np.pi / 2, random.uniform(0, np.pi)])
    line = x * np.cos(angle) + y * np.sin(angle)
    shapes = (line, line, line, np.abs(line), np.hypot(x, y), np.arctan2(x, y), np.maximum(np.abs(x), 1.8 * np.abs(y)))
    order = (*shapes, line % 10 + line / 8)[random.integers(len(shapes) + 1)] * random.choice([1, -1])
    return ((order - order.min()) / np.ptp(order))[..., None]  # type: ignore[no-any-return]


def _printed(frames: Array, joined: Array, random: Generator) -> tuple[Array, Array]:
    """As a film might arrive: dark, grey, flickering, noisy, between bars, or with repeated frames."""
    if random.random() < 0.25:
        shown = np.arange(len(frames))
        repeats = (shown // 2 * 2, shown - (shown % 5 == 4), shown - (shown % 25 == 24), shown // 3 * 3)
        shown = repeats[random.choice(4, p=(0.3, 0.5, 0.15, 0.05))]
        cuts = joined & ~np.roll(joined, 1) & ~np.roll(joined, -1)
        frames, joined = frames[shown], (joined & ~cuts)[shown] | (np.diff(np.cumsum(cuts)[shown], prepend=0) > 0)
    grey = random.random() < 0.12
    mixing = np.full((3, 3), 1 / 3) if grey else np.eye(3)[random.permutation(3) if random.random() < 0.4 else ...]
    mixing = mixing * min(random.uniform(0.35, 2), 1)
    flicker = random.normal(1, random.choice([0, 0, 0, 0, 0.01, 0.05]), len(frames))
    grain = random.normal(0, random.choice([0, 0, 0.5, 1, 3]), (37, HEIGHT, WIDTH, 1)).astype(np.float32)
    shape = (WIDTH, HEIGHT) if random.random() < 0.75 else ((WIDTH, 40), (72, HEIGHT), (32, HEIGHT))[random.integers(3)]
    left, top = (WIDTH - shape[0]) // 2, (HEIGHT - shape[1]) // 2
    printed = np.zeros(frames.shape, np.uint8)
    for number, (frame, gain) in enumerate(zip(frames, flicker, strict=True)):
        lit = np.clip(cv2.transform(frame, mixing * gain) + grain[number % len(grain)] + 0.5, 0, 255)
        printed[number, top : HEIGHT - top, left : WIDTH - left] = cv2.resize(lit, shape)
    return printed, joined
