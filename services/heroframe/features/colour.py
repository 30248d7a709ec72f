"""Colourfulness, as Hasler and Süsstrunk define it, and saturation."""

import cv2
import numpy as np

from heroframe.arrays import Array, Picture


def measure(picture: Picture) -> Array:
    small = cv2.resize(picture, (96, 54), interpolation=cv2.INTER_AREA)
    red, green, blue = small.reshape(-1, 3).T / 255
    opponents = np.array([red - green, (red + green) / 2 - blue])
    colourfulness = np.linalg.norm(opponents.std(axis=1)) + 0.3 * np.linalg.norm(opponents.mean(axis=1))
    return np.array([colourfulness, cv2.cvtColor(small, cv2.COLOR_RGB2HSV)[..., 1].mean() / 255])
