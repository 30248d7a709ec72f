"""Statistics of locally normalised light, as BRISQUE uses: blur, noise and blocking each bend them."""

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View


def describe(view: View) -> Array:
    """At three scales: its spread and peakedness, local contrast, and how each pixel follows its neighbours."""
    grey, values = view.grey().astype(np.float32), []
    for _ in range(3):
        detail = grey - cv2.GaussianBlur(grey, (7, 7), 7 / 6)
        contrast = np.sqrt(cv2.GaussianBlur(detail**2, (7, 7), 7 / 6))
        normal = detail / (contrast + 1)
        power = (normal**2).mean() + 1e-6
        values += [
            power,
            np.abs(normal).mean() ** 2 / power,
            *np.log1p(np.quantile(contrast[::2, ::2], [0.05, 0.3, 0.7, 0.97])),
        ]
        values += [
            (normal * np.roll(normal, shift, (0, 1))).mean() / power for shift in ((0, 1), (1, 0), (1, 1), (1, -1))
        ]
        grey = cv2.pyrDown(grey).astype(np.float32)
    return np.array(values)
