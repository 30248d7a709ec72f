"""People's faces, found by Google's BlazeFace in a small picture."""

from typing import NamedTuple

import cv2
import numpy as np

from heroframe.arrays import Array, Picture, sigmoid
from heroframe.features.view import Networks
from heroframe.runtime.backbones import grid_for

MOST = 2
# The picture is this many cells of 32 pixels, in which a face of an eighth of its height can still be found.
_CELLS, _CELL = 15, 32
_STRIDE = 4
_NEIGHBOURS = np.ones((7, 7), np.uint8)


class DetectedFace(NamedTuple):
    confidence: float
    # Its centre and size, as shares of the picture.
    x: float
    y: float
    width: float
    height: float
    # As shares of its size: how far the nose lies beside and below the middle of the ears, and the eyes apart.
    turn: float
    tilt: float
    eye_distance: float
    # Of the line through the eyes, in radians.
    roll: float

    @property
    def box(self) -> Array:
        return np.tile([self.x, self.y], 2) + np.tile([self.width, self.height], 2) * (-0.5, -0.5, 0.5, 0.5)  # type: ignore[no-any-return]


def detect(picture: Picture, networks: Networks, cells: int = _CELLS, most: int = MOST) -> list[DetectedFace]:
    """The likeliest, however unlikely they are. The picture must be no more than twice as large as `cells` makes it."""
    size = np.array(grid_for(picture, cells)[::-1]) * _CELL
    found = networks.convnet("blazeface")(cv2.resize(picture, size))
    log_odds = found[-1]
    peaks = np.argwhere(log_odds >= cv2.dilate(log_odds, _NEIGHBOURS))
    best = peaks[np.argsort(-log_odds[tuple(peaks.T)], kind="stable")]
    return [_face(found[:, row, column], (column, row), size) for row, column in best[:most]]


def _face(values: Array, cell: tuple[int, int], size: Array) -> DetectedFace:
    """`values` are in pixels from the cell's centre: the box's centre and size, six landmarks, and the log-odds."""
    side = max(float(values[2]), 1)
    right_eye, left_eye, nose, _, right_ear, left_ear = values[4:16].reshape(6, 2) / side
    turn, tilt = np.clip(nose - (right_ear + left_ear) / 2, -1, 1)
    (x, y), (width, height) = ((np.array(cell) + 0.5) * _STRIDE + values[:2]) / size, side / size
    eye_distance = np.clip(left_eye[0] - right_eye[0], 0, 1)
    roll = np.arctan2(*(left_eye - right_eye)[::-1])
    return DetectedFace(sigmoid(values[-1]), x, y, width, height, abs(turn), tilt, eye_distance, roll)
