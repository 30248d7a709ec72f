"""MPEG-7's edge histogram: five kinds of edge, on a 4×4 grid."""

import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View

_ROOT = 2**0.5
# Upright, level, 45°, 135° and no direction, each over a block's four quarters.
_KINDS = np.array([[1, -1, 1, -1], [1, 1, -1, -1], [_ROOT, 0, 0, -_ROOT], [0, _ROOT, -_ROOT, 0], [2, -2, -2, 2]])
_FAINTEST = 11


def describe(view: View) -> Array:
    blocks = view.square(64).reshape(32, 2, 32, 2).swapaxes(1, 2).reshape(32, 32, 4)
    strength = np.abs(blocks @ _KINDS.T)
    strongest = np.eye(5)[strength.argmax(axis=2)] * (strength.max(axis=2, keepdims=True) > _FAINTEST)
    shares: Array = strongest.reshape(4, 8, 4, 8, 5).mean(axis=(1, 3))
    return shares.ravel()
