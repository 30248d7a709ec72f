"""How crisp a picture's edges are, whatever its brightness and contrast."""

import cv2
import numpy as np

from heroframe.arrays import Array

_TILES = (8, 6)


def measure(grey: Array) -> Array:
    """Fine detail as a share of coarse detail: over the whole picture, and in its crispest part.

    The second ignores a background that is out of focus on purpose.
    """
    image = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.6)
    fine, coarse = [], []
    # Motion smears one direction only, so each is measured and the worse one counts.
    for dx, dy in ((1, 0), (0, 1)):
        slope = cv2.Sobel(image, cv2.CV_32F, dx, dy)
        smooth = cv2.GaussianBlur(slope, (9, 1) if dx else (1, 9), 2, sigmaY=2)
        fine.append(cv2.resize((slope - smooth) ** 2, _TILES, interpolation=cv2.INTER_AREA).ravel())
        coarse.append(cv2.resize(smooth**2, _TILES, interpolation=cv2.INTER_AREA).ravel() + 30)
    tiles = np.sqrt(np.divide(fine, coarse).min(axis=0))
    whole = np.average(tiles, weights=np.sqrt(np.sum(coarse, axis=0)))
    return np.array([whole, np.sort(tiles)[-10:-3].mean()], np.float32)
