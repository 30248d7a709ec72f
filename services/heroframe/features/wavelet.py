"""Wavelet texture: the energy of nine Haar sub-bands, on a 3×3 grid."""

import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View


def describe(view: View) -> Array:
    """From the coarsest level to the finest; in each, level, upright and diagonal detail."""
    import pywt

    bands = [band for level in pywt.wavedec2(view.square(192) / 255, "haar", level=3)[1:] for band in level]
    return np.concatenate([np.sqrt((b**2).reshape(3, len(b) // 3, 3, -1).mean(axis=(1, 3))).ravel() for b in bands])
