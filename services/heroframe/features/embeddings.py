"""What the pretrained networks make of a whole picture."""

import numpy as np

from heroframe.arrays import Array, unit
from heroframe.features.view import SIGLIP_PATCHES, View
from heroframe.runtime.backbones import grid_for


def dino(view: View) -> Array:
    """The class token and the mean patch: what is shown, and in what setting."""
    return unit(np.concatenate([unit(view.whole()), unit(view.patches().mean(axis=0))]))


def siglip(view: View) -> Array:
    return unit(view.siglip())


def siglip_full(view: View) -> Array:
    """At the 196 patches that it was trained on: twice the work, and a little more faithful."""
    return unit(view.networks.run("siglip", view.picture, (14, 14))[0])


def classes(view: View) -> Array:
    """The probability of each of ImageNet's 1,000 classes."""
    return view.networks.run("imagenet", view.picture, grid_for(view.picture, SIGLIP_PATCHES))[0]  # type: ignore[no-any-return]


def concepts(view: View) -> Array:
    """SigLIP's closeness to each of the bundle's concepts, such as "a kiss"."""
    return view.bundle.probe("concepts", siglip(view)[None])[0]  # type: ignore[no-any-return]


def sensitive(view: View) -> Array:
    """The chance of each of `results.SENSITIVE`."""
    return view.bundle.probe("sensitive", siglip(view)[None])[0]  # type: ignore[no-any-return]


def usable(view: View) -> Array:
    """The chance that the picture could be a thumbnail at all, whatever the bundle's systems."""
    return view.bundle.probe("usable", dino(view)[None])[0, -1:]


def line_up(view: View) -> Array:
    """The chance that the picture is colour bars, a test card, a slate or a countdown."""
    return view.bundle.probe("line_up", siglip(view)[None])[0]  # type: ignore[no-any-return]


def card(view: View) -> Array:
    """The chance that the picture is a title, a logo or credits, in whatever style."""
    return 1 - view.bundle.probe("not_a_card", np.concatenate([siglip(view), dino(view)])[None])[0, -1:]
