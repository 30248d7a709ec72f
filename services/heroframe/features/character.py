"""Who is shown: what the main face and the hair and collar around it look like."""

import numpy as np

from heroframe.arrays import Array, unit
from heroframe.features import faces, portraits
from heroframe.features.view import View


def describe(view: View) -> Array:
    """A unit vector, or zeros without a face."""
    confidence, *box = portraits.measure(view)[0, :5]
    corners = np.reshape(box, (2, 2)) * view.grid[::-1]
    away = (faces.patch_centres(view.grid) - corners.mean(axis=0)) / np.maximum(np.ptp(corners, axis=0), 1)
    sure = confidence > view.bundle.tuning.character.sure
    return unit(np.exp(-2 * (away**2).sum(axis=1)) @ unit(view.patches()) * sure)
