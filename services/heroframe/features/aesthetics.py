"""Photographic rules, after Datta et al.: light, colour, thirds, texture, depth of field and shape."""

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View


def describe(view: View) -> Array:
    """Mean hue, saturation and value; the same in the central third; their texture at three scales; the
    centre's share of their finest detail; how evenly colours are used; symmetry; and the aspect ratio."""
    import pywt

    small = view.square(192, grey=False)
    hsv = cv2.cvtColor(small, cv2.COLOR_RGB2HSV).transpose(2, 0, 1) / np.array([180, 255, 255])[:, None, None]
    detail = [np.abs(level).mean(axis=0) for level in pywt.wavedec2(hsv, "haar", level=3)[1:]]
    in_focus = detail[-1][:, 24:72, 24:72].sum(axis=(1, 2)) / (detail[-1].sum(axis=(1, 2)) + 1e-6)
    shares = cv2.calcHist([small], [0, 1, 2], None, [4] * 3, [0, 256] * 3).ravel() / 192**2
    shape = [
        -(shares * np.log2(shares + 1e-9)).sum() / 6,
        1 - np.abs(hsv[2] - hsv[2, :, ::-1]).mean(),
        view.picture.shape[1] / view.picture.shape[0],
    ]
    texture = [level.mean(axis=(1, 2)) for level in detail]
    return np.concatenate([hsv.mean(axis=(1, 2)), hsv[:, 64:128, 64:128].mean(axis=(1, 2)), *texture, in_focus, shape])
