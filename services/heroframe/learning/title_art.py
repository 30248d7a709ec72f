"""Draws a film's title or a studio's logo as a designer might: in any typeface, filled, shaded, lit and tilted."""

from importlib.resources import files

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from heroframe.arrays import Array, Picture
from heroframe.learning.lettering import every_font

_WORDS = files("heroframe.learning").joinpath("title_words.txt").read_text().split()


def title_art(picture: Picture, other: Picture, random: Generator) -> tuple[Picture, Array]:
    """Over `picture` or a backdrop made of it, and perhaps filled with `other`. Also gives the mask of the art."""
    size = picture.shape[1::-1]
    mask = _tilted(_shape(size, random), random)
    canvas = _backdrop(picture, random)
    if random.random() < 0.4:  # A glow.
        _lay(canvas, _colour(random), np.clip(2 * cv2.GaussianBlur(mask, (0, 0), random.uniform(3, 14)), 0, 1))
    step, depth = random.normal(0, 0.8, 2), random.choice([0, 0, 3, 8])
    side = _colour(random) * 0.35
    for layer in range(depth, 0, -1):
        _lay(canvas, side, cv2.warpAffine(mask, np.column_stack([np.eye(2), step * layer]), size))
    if random.random() < 0.4:  # An outline.
        _lay(canvas, _colour(random) * random.choice([0.1, 1]), cv2.dilate(mask, np.ones((5, 5), np.uint8)))
    fill = _fill(cv2.resize(other, size), random)
    if abs(fill.mean() - canvas.mean()) < 50:
        fill = fill * 0.3 if canvas.mean() > 128 else 255 - (255 - fill) * 0.5
    if random.random() < 0.5:  # A bevel.
        fill *= 1 + 0.6 * cv2.Sobel(cv2.GaussianBlur(mask, (0, 0), 2), cv2.CV_32F, 0, 1)[..., None]
    _lay(canvas, fill, mask)
    return np.clip(canvas, 0, 255).astype(np.uint8), (255 * (mask > 0.3)).astype(np.uint8)


def _shape(size: tuple[int, ...], random: Generator) -> Array:
    """One to three lines of words, perhaps with one huge letter or a ring as an emblem."""
    image = Image.new("L", (size[0], size[1]))
    pen, face = ImageDraw.Draw(image), str(random.choice(every_font()))
    case = (str.upper, str.upper, str.title, str.lower)[random.integers(4)]
    lines = [case(" ".join(random.choice(_WORDS, random.integers(1, 3)))) for _ in range(random.choice([1, 1, 2, 3]))]
    if random.random() < 0.2:
        lines = [" ".join(line) for line in lines]
    emblem = random.random() < 0.25
    text = "\n".join(lines[:1] if emblem else lines)
    centre = np.array(size) * random.normal((0.5, 0.75 if emblem else 0.5), (0.05, 0.06))
    room = np.array(size) * (random.uniform(0.3, 0.9), 0.2 if emblem else 0.75)
    box = np.array(pen.multiline_textbbox((0, 0), text, ImageFont.truetype(face, 100)))
    font = ImageFont.truetype(face, max(100 * min(room / np.maximum(box[2:] - box[:2], 1)), 10))
    pen.multiline_text(
        tuple(centre), text, 255, font, anchor="mm", align="center", stroke_width=int(random.integers(2))
    )
    if emblem:
        middle, radius = (centre[0], 0.36 * size[1]), random.uniform(0.15, 0.27) * size[1]
        pen.regular_polygon(
            (*middle, radius), int(random.choice([3, 4, 6, 60])), outline=255, width=int(radius / 8) + 1
        )
        pen.text(middle, text[0], 255, ImageFont.truetype(face, 1.3 * radius), anchor="mm")
    return np.asarray(image, np.float32) / 255


def _tilted(mask: Array, random: Generator) -> Array:
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * mask.shape[::-1]
    moved = corners + random.normal(0, random.choice([0, 0, 0.07]), (4, 2)) * mask.shape[::-1]
    turn = cv2.getPerspectiveTransform(corners.astype(np.float32), moved.astype(np.float32))
    return cv2.warpPerspective(mask, turn, mask.shape[::-1])


def _backdrop(picture: Picture, random: Generator) -> Array:
    scene = picture.astype(np.float32)
    clouds = cv2.resize(random.random((5, 8), np.float32), picture.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    choices = [
        scene,
        scene * random.uniform(0.3, 0.8),
        cv2.GaussianBlur(scene, (0, 0), 12) * random.uniform(0.3, 1),
        np.zeros_like(scene),
        np.zeros_like(scene) + _colour(random),
        clouds[..., None] * _colour(random) * 0.5,
    ]
    return choices[random.integers(len(choices))]


def _fill(texture: Array, random: Generator) -> Array:
    """Plain, banded like polished metal, or cut from a picture."""
    bands = _colour(random) * random.uniform(0.4, 1.3, (random.choice([1, 2, 9]), 1, 1))
    banded = cv2.resize(bands.astype(np.float32), texture.shape[1::-1])
    return banded if random.random() < 0.7 else 0.3 * banded + texture.astype(np.float32)


def _colour(random: Generator) -> Array:
    usual = [(255, 255, 255), (235, 190, 90), (200, 205, 215), (215, 25, 25), random.integers(30, 256, 3)]
    return np.array(usual[random.integers(len(usual))], np.float32)


def _lay(canvas: Array, colour: Array, cover: Array) -> None:
    canvas += (colour - canvas) * cover[..., None]
