"""What changes in a person's face from one frame to the next. The picture is a square around the face."""

from typing import NamedTuple

import numpy as np

from heroframe.arrays import Array
from heroframe.features import landmarks, sharpness
from heroframe.features.close_look import speaking
from heroframe.features.view import View


class Expression(NamedTuple):
    """All zero without a face."""

    # The square that suits the face best: its centre and side as shares of the picture, and its roll in radians.
    x: float = 0
    y: float = 0
    side: float = 0
    roll: float = 0
    # The gap between the lids, as a share of an eye's width.
    opening: float = 0
    speaking: float = 0
    # In degrees, from facing the camera.
    averted: float = 0
    crispness: float = 0


def describe(view: View) -> Array:
    size, tuned = np.array(view.picture.shape[1::-1]), view.bundle.tuning.moment
    picture = landmarks.levelled(view.picture, np.concatenate([size / 6, size * 5 / 6]))
    mesh = landmarks.mesh_in(picture, landmarks.Square(size / 2, size.max()), view.networks)
    if not mesh:
        return np.array(Expression())
    square, (near, far) = mesh.square(), landmarks.measure_eyes(picture, mesh, view.networks).openings
    # The further eye of a turned head is half hidden.
    opening = near + (far - near) * np.interp(abs(mesh.turn), (tuned.both_eyes, tuned.one_eye), (0.5, 0))
    measures = opening, speaking(mesh, view.bundle), np.hypot(mesh.turn, mesh.nod), sharpness.measure(view.grey())[1]
    return np.array([*square.centre / size, square.side / size.max(), square.roll, *measures])
