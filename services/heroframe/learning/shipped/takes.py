"""Takes of footage, at the size of a miniature, full of what looks like a change of shot and is none."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from heroframe.arrays import Array, Picture
from heroframe.media.frame import THUMBPRINT_SIZE

WIDTH, HEIGHT = THUMBPRINT_SIZE
_LETTERS = np.array(list("etaoinshrdlucmfwgp    ETRS12"))
# Writing is drawn this much larger, and then reduced.
_DRAWN = 4


@dataclass(frozen=True)
class Footage:
    # The frames of each shot of each film.
    films: Sequence[Sequence[Array]]
    stills: Sequence[Picture]


def filmed(frames: Array, count: int, random: Generator, *, close: bool = False) -> Array:
    """From a shot, or from a still as a shot of one frame, through a camera that may pan, zoom and shake."""
    speed = random.choice([1, 1, 1, 1, 2, 3, 0.5]) * random.choice([1, 1, -1])
    places = _to_and_fro(random.integers(len(frames)) + speed * np.arange(count), len(frames))
    size, still = np.array(frames.shape[2:0:-1]), len(frames) == 1
    zoom = random.uniform(1.5, 2.2) if close else random.uniform(1, 2.5 if still else 1.2)
    moves = _moves(count, random) if random.random() < (0.85 if still else 0.4) else np.zeros((count, 3))
    scale, taken = min(size / THUMBPRINT_SIZE) / zoom, []
    start = size / 2 + random.uniform(-0.5, 0.5, 2) * (size - scale * np.array(THUMBPRINT_SIZE))
    shutter = (0, 0.15, 0.3, 0.45) if random.random() < 0.5 else (0,)
    for place, path, move in zip(places, np.cumsum(moves, axis=0), moves, strict=True):
        exposures = []
        for share in shutter if np.abs(move).max() > 0.02 else (0,):
            x, y, closer = path + share * move
            step = scale * np.exp(np.clip(closer, -1, 0.4))
            left, top = start + np.array([x, y]) * scale * WIDTH - step * np.array(THUMBPRINT_SIZE) / 2
            view, flags = np.array([[step, 0, left], [0, step, top]]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            exposures.append(cv2.warpAffine(frames[place], view, THUMBPRINT_SIZE, None, flags, cv2.BORDER_REFLECT))
        taken.append(np.mean(exposures, axis=0, dtype=np.float32))
    return np.array(taken)


def _to_and_fro(steps: Array, length: int) -> Array:
    """Places in a shot that plays backwards when it runs out."""
    places = steps.astype(int) % (2 * length)
    return np.array(np.minimum(places, 2 * length - 1 - places))


def _moves(count: int, random: Generator) -> Array:
    """Each frame's move across and down, in widths, and the log of its zoom."""
    heading = random.normal(0, (1, 0.35, 0.2)) * (random.random(3) < (0.9, 0.6, 0.4))
    moves = np.tile(heading * 10 ** random.uniform(-3.2, -1), (count, 1))
    if random.random() < 0.45:  # A whip pan or a crash zoom, which may start and stop dead.
        along = (np.arange(count) - random.integers(count)) / random.uniform(2, 20)
        pace = np.abs(along) < 1 if random.random() < 0.5 else np.exp(-2 * along**2)
        moves += pace[:, None] * heading / (np.abs(heading).max() + 1e-6) * random.uniform(0.03, 0.25)
    if random.random() < 0.25:
        moves[:, :2] += np.diff(random.normal(0, 10 ** random.uniform(-2.7, -1.6), (count + 1, 2)), axis=0)
    return moves


def disturbed(take: Array, other: Picture, random: Generator) -> Array:
    """With flashes, changes of light, subtitles, and figures that are cut from `other`."""
    times = np.arange(len(take), dtype=np.float32)[:, None, None, None]
    for _ in range(random.choice(4, p=(0.72, 0.18, 0.06, 0.04)) if len(take) > 24 else 0):
        since = times - random.integers(8, len(take) - 12)
        fall = np.exp(-np.maximum(since, 0) / random.uniform(0.5, 3)) * (since < 8)
        flash = (since >= 0) * (fall if random.random() < 0.4 else since < random.choice([1, 1, 2, 2, 3, 4, 5]))
        reach = 1 if random.random() < 0.7 else _cloud(random)
        lit = (255, take * random.uniform(1.6, 4), take + random.uniform(50, 220))[random.integers(3)]
        take = take + (np.minimum(lit, 255) - take) * flash * reach * min(random.uniform(0.5, 1.6), 1)
    if random.random() < 0.25:
        along = np.clip((times - random.integers(len(take))) / 10 ** random.uniform(0.5, 2) + 0.5, 0, 1)
        along = (along, 1 - along)[random.integers(2)] * (1 if random.random() < 0.7 else _cloud(random))
        gain = random.uniform(0.3, 1.8) * random.normal(1, 0.08, 3)
        take = take * (1 + along * (gain - 1)) + along * random.choice([0, 0, 1]) * random.uniform(-25, 60)
    for _ in range(random.choice(4, p=(0.55, 0.25, 0.12, 0.08))):
        take = _with_figure(take, other, random)
    for _ in range(random.integers(1, 4) if random.random() < 0.2 else 0):
        first, height = (
            random.integers(len(take)),
            random.uniform(0.8, 0.95) if random.random() < 0.7 else random.random(),
        )
        ink = _writing([(random.uniform(0.05, 0.3), height, random.uniform(0.4, 0.9))], random)
        shown = take[first : first + random.integers(10, 60)]
        shown += (255 - shown) * ink
    return np.clip(take, 0, 255).astype(np.float32)


def _with_figure(take: Array, skin: Picture, random: Generator) -> Array:
    """Something of a ragged shape comes in, turns, grows, stops or passes in front of the take."""
    times, size = np.arange(len(take)), random.uniform((8, 15), (45, 70))
    pace = 10 ** random.uniform(-2, -0.5)
    way = (times - random.integers(len(take))) * pace
    way = (way, np.tanh(way), np.sin(way), np.minimum(way, 0))[random.integers(4)]
    centres = random.uniform((15, 15), (WIDTH - 15, HEIGHT)) + way[:, None] * random.normal(0, (60, 15))
    turns, scales = way * random.normal(0, 20), np.exp(np.clip(way * random.normal(0, 0.3), -1, 1))
    outline = np.hypot(*np.indices((64, 64)) / 32 - 1) + 0.35 * cv2.resize(random.random((5, 5)), (64, 64))
    part = np.array(skin.shape[:2]) // random.integers(1, 4)
    colours = cv2.resize(skin[: part[0], : part[1]], (64, 64)) * random.uniform(0.2, 1.2)
    figure: Array = np.dstack([colours, np.clip((1 - outline) * 12, 0, 1)]).astype(np.float32)
    figure = cv2.resize(figure, (2 * size).astype(int).tolist())
    for frame, centre, turn, scale in zip(take, centres, turns, scales, strict=True):
        view = cv2.getRotationMatrix2D(size.tolist(), turn, scale)
        view[:, 2] += centre - size
        placed = cv2.warpAffine(figure, view, THUMBPRINT_SIZE)
        frame += (placed[..., :3] - frame) * placed[..., 3:]
    return take


class Deck:
    """Slides of one design, perhaps with the speaker in a corner. Cards are such slides too."""

    def __init__(self, footage: Footage, random: Generator) -> None:
        self._footage, self._random = footage, random
        ground = (np.full(3, 255), np.full(3, 240), np.zeros(3), random.integers(256, size=3))[random.integers(4)]
        self._ground = np.ones((HEIGHT, WIDTH, 1)) * ground + _cloud(random) * random.choice([0, 0, 25])
        if random.random() < 0.5:
            self._ground[: random.integers(4, 13)] = random.integers(256, size=3)
        self._size, self._left = random.uniform(0.35, 0.8), random.uniform(0.03, 0.2)
        film = footage.films[int(random.integers(len(footage.films)))]
        self._speaker = film[int(random.integers(len(film)))] if random.random() < 0.3 else None
        self._inset, self._shown = np.array(THUMBPRINT_SIZE) // random.integers(3, 6), 0

    def slide(self, count: int) -> Array:
        """Lines that are added to it one by one make no new slide."""
        random, page = self._random, self._ground.copy()
        if random.random() < 0.2:
            still = self._footage.stills[int(random.integers(len(self._footage.stills)))]
            page[16:44, 50:88] = cv2.resize(still, (38, 28))
        take, builds = np.repeat(page[None], count, axis=0).astype(np.float32), random.random() < 0.2
        tops = np.sort(random.choice(np.arange(0.3, 0.95, 0.1), random.integers(1, 6), replace=False))
        for number, top in enumerate([0.14, *tops][random.random() < 0.3 :]):
            ink = _writing([(self._left, top, self._size)], random)
            shown = take[random.integers(count) if builds and number > 1 else 0 :]
            shown += (255 * (page.mean(axis=2, keepdims=True) < 128) - shown) * ink
        if self._speaker is not None:
            for frame, place in zip(take, _to_and_fro(self._shown + np.arange(count), len(self._speaker)), strict=True):
                frame[-self._inset[1] :, -self._inset[0] :] = cv2.resize(self._speaker[place], self._inset)
        self._shown += count
        return np.clip(take, 0, 255)


def _writing(lines: Sequence[tuple[float, float, float]], random: Generator) -> Array:
    """How much of each pixel is inked by lines of a left end, a baseline and a size."""
    ink = np.zeros((HEIGHT * _DRAWN, WIDTH * _DRAWN), np.uint8)
    for left, base, size in lines:
        words, place = (
            "".join(random.choice(_LETTERS, random.integers(7, 36))),
            np.multiply((left, base), ink.shape[::-1]),
        )
        cv2.putText(ink, words, place.astype(int).tolist(), cv2.FONT_HERSHEY_SIMPLEX, size, 255, 1, cv2.LINE_AA)
    return (
        cv2.resize(ink, THUMBPRINT_SIZE, interpolation=random.choice([cv2.INTER_LINEAR, cv2.INTER_AREA]))[..., None]
        / 255
    )


def _cloud(random: Generator) -> Array:
    return cv2.resize(random.random((2, 3), np.float32), THUMBPRINT_SIZE)[..., None]
