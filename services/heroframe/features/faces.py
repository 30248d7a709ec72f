"""Faces, found in DINOv2's patch tokens at no further inference."""

from typing import Any

import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View

MOST = 6


def patch_centres(grid: tuple[int, int]) -> Array:
    """Each patch's (x, y), in patches."""
    return np.indices(grid)[::-1].reshape(2, -1).T + 0.5


def describe(view: View) -> Array:
    """Six rows of (confidence, left, top, right, bottom), as shares of the picture; unused rows are zero."""
    patches, tuned = view.patches(), view.bundle.tuning.faces
    chance = view.bundle.probe("face", patches)[:, -1]
    likely = np.flatnonzero(chance > tuned.likely_patch)
    faces = np.zeros((MOST, 5))
    if not len(likely):
        return faces
    # Each patch of a face says where it lies in that face and how large the face is; patches that agree are one face.
    votes, chance = view.bundle.probe("face_box", patches[likely]), chance[likely]
    sizes = np.exp(votes[:, 2:])
    centres = patch_centres(view.grid)[likely] + votes[:, :2] * sizes
    agree = (
        np.abs(centres[:, None] - centres) < tuned.agreement * np.maximum(sizes[:, None], sizes) + tuned.agreement_slack
    ).all(axis=2)
    for face in faces:
        if not chance.any():
            break
        weights = agree[np.argmax((agree @ chance) * (chance > 0))] * chance
        centre, size = np.average(centres, 0, weights), np.average(sizes, 0, weights)
        box = np.concatenate([centre - size / 2, centre + size / 2]) / np.tile(view.grid[::-1], 2)
        face[:] = [weights.max(), *np.clip(box, 0, 1)]
        chance = chance * (weights == 0)
    return faces


def prominence(confidence: Any, height: Any) -> Any:
    return confidence**2 * height


def by_prominence(faces: Array) -> Array:
    """Rows that start as those of `describe` do, with the surest and largest first."""
    return faces[np.argsort(-prominence(faces[:, 0], faces[:, 4] - faces[:, 2]), kind="stable")]
