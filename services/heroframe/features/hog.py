"""Histograms of oriented gradients (Dalal and Triggs), on 6×6 cells."""

from heroframe.arrays import Array
from heroframe.features.view import View


def describe(view: View) -> Array:
    from skimage.feature import hog

    histograms: Array = hog(view.square(144), orientations=9, pixels_per_cell=(24, 24), cells_per_block=(2, 2))
    return histograms
