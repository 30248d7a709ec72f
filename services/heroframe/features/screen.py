"""The screen: a small network, with a face detector beside it, that has learnt what the large ones would say."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from heroframe.arrays import Array, Picture, unit
from heroframe.features import face_detector
from heroframe.features.face_detector import DetectedFace
from heroframe.features.faces import prominence
from heroframe.features.view import View
from heroframe.runtime.backbones import grid_for

# A picture is this many cells of 32 pixels: 224×128 for 16:9.
_CELLS, _CELL = 28, 32
# The lengths of the network's code for a picture, of the part that tells pictures apart, and of its code for a place.
CODE, EMBEDDING, PERSON = 256, 128, 96
FACE_VALUES = 8 * face_detector.MOST
_MAP_STRIDE = 16


class Screening(NamedTuple):
    """The parts of the descriptor."""

    log_odds: float
    code: Array
    # Unit vector for the main face with its hair and collar, or zeros without one.
    person: Array
    face_height: float

    @classmethod
    def of(cls, values: Array) -> "Screening":
        return cls(float(values[0]), values[1 : 1 + CODE], values[1 + CODE : -1], float(values[-1]))

    @property
    def embedding(self) -> Array:
        """A unit vector whose cosines are on about the scale of DINOv2's."""
        return unit(self.code[:EMBEDDING])


def shrink(picture: Picture) -> Picture:
    """To the network's size, unless it has such a size already."""
    down, across = np.divide(picture.shape[:2], _CELL)
    if down.is_integer() and across.is_integer() and abs(down * across - _CELLS) <= 4:
        return picture
    rows, columns = grid_for(picture, _CELLS)
    return cv2.resize(picture, (columns * _CELL, rows * _CELL), interpolation=cv2.INTER_AREA)  # type: ignore[return-value]


def face_values(faces: Sequence[DetectedFace]) -> Array:
    """What the network is told of the faces. None of it changes in a mirror."""
    values = np.zeros((face_detector.MOST, FACE_VALUES // face_detector.MOST), np.float32)
    for row, face in zip(values, faces, strict=False):
        size = np.sqrt(face.width * face.height)
        row[:] = face.confidence**1.5 * np.array(
            [1, abs(face.x - 0.5), face.y, size, min(size, 0.25), face.turn, face.tilt, face.eye_distance]
        )
    return values.ravel()


def around(face: DetectedFace, picture: Picture) -> Array:
    """Weights over the network's map, which sum to one, for a face and what lies just around it."""
    down, across = ((np.arange(cells) + 0.5) / cells for cells in np.array(picture.shape[:2]) // _MAP_STRIDE)
    away = ((across - face.x) / max(face.width, across[1])) ** 2 + (
        (down[:, None] - face.y) / max(face.height, down[1])
    ) ** 2
    weights: Array = np.exp(-2 * (away - away.min())).ravel()
    return weights / weights.sum()  # type: ignore[no-any-return]


def describe(view: View) -> Array:
    small = shrink(view.picture)
    faces = face_detector.detect(small, view.networks)
    said = view.networks.convnet(view.bundle.probe_file("screen"))(small, face_values(faces))
    main = max(faces, key=lambda face: prominence(face.confidence, face.height))
    person = unit(said[1 + CODE :].reshape(PERSON, -1) @ around(main, small))
    sure = main.confidence > view.bundle.tuning.shortlist.sure_face
    return np.concatenate([said[: 1 + CODE], np.append(person, main.height) * sure])
