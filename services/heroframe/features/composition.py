"""Where a picture's subject is, and how well it stands out."""

import cv2
import numpy as np

from heroframe.arrays import Array, unit
from heroframe.features.view import View


def saliency(view: View) -> Array:
    """For each patch, how unlike the picture's top and sides it is: a subject rarely fills those."""
    patches = unit(view.patches()).reshape(*view.grid, -1)
    rim = np.concatenate([patches[0], patches[1:, 0], patches[1:, -1]])
    unlike: Array = 1 - np.sort(patches @ rim.T, axis=-1)[..., -3:].mean(axis=-1)
    return unlike


def saliency_map(view: View) -> Array:
    """The same on one grid for every picture."""
    return cv2.resize(saliency(view), (16, 16))


def describe(view: View) -> Array:
    """The subject's centre (x, y), its spread and its prominence, each from 0 to 1."""
    unlike = saliency(view)
    weights = unlike**3 + 1e-9
    rows, columns = view.grid
    ys, xs = np.meshgrid((np.arange(rows) + 0.5) / rows, (np.arange(columns) + 0.5) / columns, indexing="ij")
    x, y = np.average(xs, weights=weights), np.average(ys, weights=weights)
    spread = np.sqrt(np.average((xs - x) ** 2 + (ys - y) ** 2, weights=weights))
    return np.array([x, y, spread, np.quantile(unlike, 0.88)])
