"""Saliency moments (Redi and Merialdo): the mean and deviation of spectral saliency, on a 4×4 grid."""

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View


def _spectral_residual(channel: Array) -> Array:
    """Hou and Zhang's saliency: what is left of a spectrum when its smooth part is taken away."""
    spectrum = np.fft.fft2(channel)
    amplitude = np.log1p(np.abs(spectrum))
    residual = (
        np.abs(np.fft.ifft2(np.exp(amplitude - cv2.blur(amplitude, (3, 3))) * spectrum / (np.abs(spectrum) + 1))) ** 2
    )
    smooth: Array = cv2.GaussianBlur(residual, (0, 0), 2.5)
    return smooth / (smooth.max() + 1e-9)  # type: ignore[no-any-return]


def describe(view: View) -> Array:
    """For L, a and b in turn: sixteen means, then sixteen deviations."""
    channels = cv2.cvtColor(view.square(64, grey=False), cv2.COLOR_RGB2Lab).transpose(2, 0, 1)
    cells = np.array([_spectral_residual(channel - channel.mean()) for channel in channels]).reshape(3, 4, 16, 4, 16)
    return np.stack([cells.mean(axis=(2, 4)), cells.std(axis=(2, 4))], axis=1).ravel()
