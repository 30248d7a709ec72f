"""Small overlaid writing, which is too fine for DINOv2's patches. It is cheap enough to seek in every sample."""

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.runtime.bundle import Bundle

# Widths and heights: of the picture as the network takes it, and of its answer.
INPUT_SIZE, MAP_SIZE = (512, 288), (32, 18)
# Where subtitles go. Elsewhere, fine writing is more often part of the scene.
_ZONES = (np.s_[12:, 3:-3], np.s_[:4, 8:-8])


def measure(grey: Array, bundle: Bundle) -> Array:
    """For each cell, the chance that it holds such writing."""
    pixels = cv2.resize(grey, INPUT_SIZE, interpolation=cv2.INTER_LINEAR).reshape(1, -1)
    return bundle.probe("lettering", pixels).reshape(MAP_SIZE[::-1]).astype(np.float32)


def has_subtitle(chance: Array, sure: float) -> bool:
    """Two sure cells side by side make a word."""
    return any((np.minimum(chance[zone][:, 1:], chance[zone][:, :-1]) > sure).any() for zone in _ZONES)
