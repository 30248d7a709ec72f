"""A closer look at the largest faces: is each really one, is it turned to us, and are its eyes open?"""

from typing import NamedTuple

import cv2
import numpy as np

from heroframe.arrays import Array, Picture, unit
from heroframe.features import faces
from heroframe.features.view import Networks, View

KINDS = ("open", "closed", "away", "none")
_MOST = 2
_GRID = (8, 8)
_MARGIN = 1.25
_SURE = 0.6
# Smaller faces, as a share of the picture's height, show no eyes in a thumbnail.
_SMALLEST = 0.1


class Portrait(NamedTuple):
    """One face: its box as shares of the picture, the chances of what it shows, and the light on it."""

    confidence: float
    left: float
    top: float
    right: float
    bottom: float
    open: float
    closed: float
    light: float

    @property
    def size(self) -> float:
        return float(np.sqrt((self.right - self.left) * (self.bottom - self.top)))


def cut_out(picture: Picture, box: Array) -> Picture:
    left, top, right, bottom = box * np.tile(picture.shape[1::-1], 2)
    side = max(round(max(right - left, bottom - top) * _MARGIN), 2)
    return cv2.getRectSubPix(picture, (side, side), ((left + right) / 2, (top + bottom) / 2))  # type: ignore[return-value]


def embed(face: Picture, networks: Networks) -> Array:
    """The whole face, and the band where the eyes are."""
    tokens = networks.run("dino", face, _GRID)
    return np.concatenate([unit(tokens[0]), unit(tokens[1:].reshape(*_GRID, -1)[2:5, 2:6].mean(axis=(0, 1)))])


def describe(view: View) -> Array:
    """One `Portrait` a row, the most prominent first; unused rows are zero."""
    rows = np.zeros((faces.MOST, len(Portrait._fields)))
    rows[:, :5] = faces.by_prominence(faces.describe(view))
    for row in rows[:_MOST]:
        if row[4] - row[2] > max(_SMALLEST, 0.5 * (rows[0, 4] - rows[0, 2]) * (rows[0, 0] > 0.5)):
            face = cut_out(view.picture, row[1:5])
            chances = view.bundle.probe("portrait", embed(face, view.networks)[None])[0]
            middle = cv2.resize(face, (16, 16), interpolation=cv2.INTER_AREA)[4:12, 4:12].max(axis=2)
            row[0] = np.sqrt(row[0]) * min(1.25 * (1 - chances[3]), 1)
            row[5:] = [*chances[:2] / chances[:3].sum(), np.quantile(middle, 0.8) / 255]
    return faces.by_prominence(rows)


def sure_boxes(portraits: Array) -> Array:
    return portraits[portraits[:, 0] > _SURE, 1:5]
