"""One real face, and ways to spoil it."""

from functools import cache

import cv2
import numpy as np

from benchmarks.movies import photo
from heroframe.features.close_look import CloseLook
from heroframe.features.portraits import Portrait
from heroframe.learning.face_edits import FACE_EDITS
from heroframe.runtime.backbones import Backbones
from heroframe.runtime.device import CPU

CLOSE_UP = cv2.resize(photo("astronaut")[20:245, 25:425], (512, 288), interpolation=cv2.INTER_CUBIC)
# From cheek to cheek and from the hairline to the chin.
BOX = np.array([0.385, 0.23, 0.61, 0.7])


@cache
def spoiled(edit):
    mesh = CloseLook.at(CLOSE_UP, BOX, Backbones(CPU)).mesh
    return FACE_EDITS[edit](CLOSE_UP, mesh, np.random.default_rng(4))


def main_face(picture, models):
    return Portrait(*models.describe([np.ascontiguousarray(picture)], ["face_measures"])[0]["face_measures"][0])
