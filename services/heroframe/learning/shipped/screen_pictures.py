"""The pictures that the screen learns from: every allowed one, and crops, grades and spoiled copies of them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from heroframe.arrays import Array, Picture
from heroframe.learning.degradations import degrade
from heroframe.learning.examples import load_examples
from heroframe.learning.labels import Label
from heroframe.learning.shipped.patch_probes import YuNet
from heroframe.media.frame import ANALYSIS_SIDE
from heroframe.media.probe import probe
from heroframe.media.source import FileSource

# The films whose licences let them train shipped weights: each with its work, and the seconds between its frames.
FILMS = {
    "bunny.mp4": ("bunny", 0.75),
    "steel-opening.mp4": ("steel", 0.33),
    "steel-battle.webm": ("steel", 0.2),
    "steel-teaser.mp4": ("steel", 0.2),
    "sintel-trailer.mp4": ("sintel", 0.2),
    "sintel-4k.mp4": ("sintel", 0.5),
    "sintel-credits.mp4": ("sintel", 1),
    "coffee-run-opening.mp4": ("coffee-run", 0.25),
    "girl-friday-shot.mp4": ("girl-friday", 0.4),
    "nosferatu-excerpt.mp4": ("nosferatu", 0.5),
    "signing.mp4": ("signing", 0.75),
    "backs.mp4": ("backs", 2),
}
# How many pictures each original gives. A film's frames repeat each other, and photos do not.
_VERSIONS = {"live": 6, "fairface": 2}
_FILM_VERSIONS = 3
_SHAPES = (1.33, 1.78, 1.78, 1.78, 1.85, 2.39, 2.39, 0.56)


@dataclass(frozen=True)
class _Original:
    picture: Picture
    work: str
    # YuNet's rows, for the faces that it is sure of.
    faces: Array


class ScreenPictures:
    """Each is made from its number when it is asked for, since together they would not fit in memory."""

    def __init__(self, corpus: Path) -> None:
        finder = YuNet(corpus)
        self._originals = [
            _Original(example.picture, example.label.group, (found := finder(example.picture))[found[:, 0] > 0.8])
            for example in load_examples(_labels(corpus))
        ]
        self._scenes = [original.picture for original in self._originals if original.work != "fairface"]
        self._versions = [
            (original, version)
            for original in self._originals
            for version in range(_VERSIONS.get(original.work, _FILM_VERSIONS))
        ]

    def __len__(self) -> int:
        return len(self._versions)

    def __getitem__(self, number: int) -> Picture:
        (original, version), random = self._versions[number], np.random.default_rng(number)
        if version == 0 and original.work != "fairface":
            return original.picture
        other = self._scenes[random.integers(len(self._scenes))]
        if original.work == "fairface":
            picture = _close_up(original.picture, _reframed(other, np.zeros((0, 5)), random), random)
        else:
            picture = _reframed(original.picture, original.faces, random)
        if random.random() < 0.6:
            picture = _graded(picture, random)
        return degrade(picture, other, 1, random)[1][0] if random.random() < 0.16 else picture


def _labels(corpus: Path) -> list[Label]:
    moments: list[tuple[Path, str, tuple[float, ...]]] = []
    for name, (work, step) in FILMS.items():
        seconds = probe(FileSource(corpus / "films" / name)).movie.duration_seconds
        moments += [(corpus / "films" / name, work, (time,)) for time in np.arange(0.1, seconds - 0.1, step).tolist()]
    for work in _VERSIONS:
        moments += [(path, work, ()) for path in sorted((corpus / "stills" / work / "images").iterdir())]
    return [
        Label(path, number, work, f"{path.name}{times}", str(path), times)
        for number, (path, work, times) in enumerate(moments)
    ]


def _reframed(picture: Picture, faces: Array, random: Generator) -> Picture:
    """A part in a movie's shape, perhaps mirrored. Most often it closes in on a face, where there is one."""
    size, shape = np.array(picture.shape[1::-1]), np.array([random.choice(_SHAPES), 1])
    largest = min(size / shape)
    tall, centre = largest * random.uniform(0.45, 1), random.uniform(0.2, 0.8, 2) * size
    if len(faces) and random.random() < 0.75:
        face = faces[random.integers(len(faces))]
        tall = np.clip(face[4] * size[1] / random.uniform(0.15, 0.7), 0.25 * largest, largest)
        centre = face[1:3] * size + tall * shape * random.normal((0, 0.08), (0.16, 0.12))
    part = np.maximum(tall * shape, 2).astype(int)
    left, top = np.clip(centre - part / 2, 0, size - part).astype(int)
    piece = picture[top : top + part[1], left : left + part[0]][:, :: random.choice([1, -1])]
    scale = ANALYSIS_SIDE / part.max()
    return cv2.resize(piece, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)  # type: ignore[return-value]


def _close_up(face: Picture, scene: Picture, random: Generator) -> Picture:
    """A face before a scene that is out of focus."""
    size = np.array(scene.shape[1::-1])
    scale = random.uniform(0.4, 1.3) * size.min() / len(face)
    corner = size * random.normal((0.5, 0.48), (0.15, 0.08)) - scale * np.array(face.shape[1::-1]) / 2
    move = np.column_stack([scale * np.eye(2), corner])
    across, down = (np.linspace(-1, 1, length) for length in face.shape[1::-1])
    oval = np.clip(5 * (1 - (across**4 + down[:, None] ** 4) ** 0.25), 0, 1).astype(np.float32)
    share = cv2.warpAffine(oval, move, scene.shape[1::-1])
    placed = cv2.warpAffine(face, move, scene.shape[1::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return cv2.blendLinear(placed, cv2.GaussianBlur(scene, (0, 0), random.uniform(1, 7)), share, 1 - share)  # type: ignore[return-value]


def _graded(picture: Picture, random: Generator) -> Picture:
    """As a colourist might leave it: tinted, darker or paler, and now and then night, or black and white."""
    night = random.random() < 0.25
    gain = random.uniform(0.3, 0.7) if night else random.uniform(0.7, 1.15)
    tint = np.exp(random.normal(0, 0.07, 3)) * ((0.75, 0.95, 1.2) if night and random.random() < 0.6 else 1)
    saturation = 0 if random.random() < 0.12 else random.uniform(0.5, 1.3)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    curves = (
        255 * gain * (tint if saturation else np.ones(3)) * np.linspace(0, 1, 256)[:, None] ** random.uniform(0.8, 1.6)
    )
    return cv2.LUT(cv2.transform(picture, mix), np.clip(curves, 0, 255).astype(np.uint8)[None])  # type: ignore[return-value]
