"""GIST (Oliva and Torralba): Gabor energy at four scales and eight orientations, on a 4×4 grid."""

from functools import cache

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View

_SIDE = 64


@cache
def _filters() -> Array:
    vertical, horizontal = np.meshgrid(*[np.fft.fftfreq(_SIDE)] * 2, indexing="ij")
    radius, angle = np.hypot(vertical, horizontal), np.arctan2(vertical, horizontal)
    turns = [np.angle(np.exp(1j * (angle - step * np.pi / 8))) for step in range(8)]
    return np.array(
        [
            np.exp(-3.5 * (radius / (0.3 / 1.85**scale) - 1) ** 2 - 2 * np.pi * turn**2)
            for scale in range(4)
            for turn in turns
        ]
    )


def describe(view: View) -> Array:
    # Local contrast is levelled first, so that lighting counts for less than layout.
    light = np.log1p(view.square(_SIDE).astype(np.float32))
    detail: Array = light - cv2.GaussianBlur(light, (0, 0), 4)
    detail /= 0.2 + np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 4))
    energy: Array = np.abs(np.fft.ifft2(np.fft.fft2(detail) * _filters()))
    return energy.reshape(-1, 4, _SIDE // 4, 4, _SIDE // 4).mean(axis=(2, 4)).ravel()  # type: ignore[no-any-return]
