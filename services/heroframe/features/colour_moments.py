"""Colour moments (Stricker and Orengo): mean, deviation and skew of L, a and b, on a 5×5 grid."""

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View


def describe(view: View) -> Array:
    lab = cv2.cvtColor(view.square(100, grey=False).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    cells = lab.reshape(5, 20, 5, 20, 3).swapaxes(1, 2).reshape(25, -1, 3).astype(np.float64) / 100
    centred = cells - cells.mean(axis=1, keepdims=True)
    return np.hstack([cells.mean(axis=1), cells.std(axis=1), np.cbrt((centred**3).mean(axis=1))]).ravel()
