"""What the pretrained networks make of a whole picture."""

import numpy as np

from heroframe.arrays import Array, unit
from heroframe.features.view import View


def dino(view: View) -> Array:
    """The class token and the mean patch: what is shown, and in what setting."""
    return unit(np.concatenate([unit(view.whole()), unit(view.patches().mean(axis=0))]))


def siglip(view: View) -> Array:
    return unit(view.siglip())


def glance(view: View) -> Array:
    """From the small network alone: the chance that the picture is usable, and its appeal if it is."""
    row = dino(view)[None]
    return np.array([view.bundle.probe(name, row)[0, -1] for name in ("usable", "appeal")])
