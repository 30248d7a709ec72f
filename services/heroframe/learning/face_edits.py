"""Spoils a person's face alone, so that the picture is known to be worse than it was."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from heroframe.arrays import Array, Picture
from heroframe.features.landmarks import EYE_CORNERS, INNER_LIPS, MOUTH_CORNERS, Mesh

# Numbers of the mesh's points along each eye's upper and lower lid.
_LIDS = (
    ([33, 246, 161, 160, 159, 158, 157, 173, 133], [33, 7, 163, 144, 145, 153, 154, 155, 133]),
    ([362, 398, 384, 385, 386, 387, 388, 466, 263], [362, 382, 381, 380, 374, 373, 390, 249, 263]),
)
# OpenCV draws to this many bits of a pixel.
_SHIFT = 4


def shut_eyes(picture: Picture, mesh: Mesh, random: Generator) -> Picture:
    """Each eye is covered with the skin around it, and its lashes are drawn along the lower lid."""
    width, hole = np.linalg.norm(mesh.span(EYE_CORNERS[0])), np.zeros(picture.shape[:2], np.uint8)
    for upper, lower in _LIDS:
        outline = _drawn(mesh.points[[*upper, *reversed(lower)]])
        cv2.fillPoly(hole, [outline], 255, shift=_SHIFT)
        cv2.polylines(hole, [outline], True, 255, max(round(width / 3.5), 2), shift=_SHIFT)
    covered = cv2.inpaint(picture, hole, 2, cv2.INPAINT_TELEA)
    ink = (np.quantile(picture[hole > 0], 0.1, axis=0) if hole.any() else np.zeros(3)).tolist()
    drop = random.uniform(0.75, 1)
    lashes = [_drawn((1 - drop) * mesh.points[upper] + drop * mesh.points[lower]) for upper, lower in _LIDS]
    return cv2.polylines(covered, lashes, False, ink, max(round(width / 12), 1), cv2.LINE_AA, _SHIFT)  # type: ignore[return-value]


def half_word(picture: Picture, mesh: Mesh, random: Generator) -> Picture:
    """The lips are pursed and parted, with darkness between them."""
    (x, y), width = (
        mesh.points[list(INNER_LIPS), :2].mean(axis=0),
        max(float(np.linalg.norm(mesh.span(MOUTH_CORNERS))), 1),
    )
    down, across = np.indices(picture.shape[:2], np.float32)
    aside, below = (across - x) / width, (down - y) / width
    gap = random.uniform(0.12, 0.22) * np.sqrt(np.maximum(1 - (aside / 0.33) ** 2, 0))
    across += width * 0.45 * aside * np.exp(-((aside / 0.8) ** 2 + (below / 0.5) ** 2))
    down -= width * np.clip(below, 0, gap) * np.exp(-((below / 0.9) ** 2))
    parted = cv2.remap(picture, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    dark = cv2.GaussianBlur(((below > 0) & (below < gap)).astype(np.float32), (0, 0), width / 40)
    return np.asarray(parted * (1 - 0.75 * dark[..., None]), np.uint8)


def _drawn(points: Array) -> Array:
    return np.rint(points[:, :2] * 2**_SHIFT).astype(np.int32)  # type: ignore[no-any-return]


def soften_face(picture: Picture, mesh: Mesh, random: Generator) -> Picture:
    """The focus has missed the head, and the rest stays sharp."""
    square = mesh.square(1)
    down, across = np.indices(picture.shape[:2])
    away = np.hypot(across - square.centre[0], down - square.centre[1]) / square.side
    share = np.clip(3 * (1.1 - away), 0, 1).astype(np.float32)
    soft = cv2.GaussianBlur(picture, (0, 0), max(random.uniform(0.018, 0.045) * square.side, 1.3))
    return cv2.blendLinear(soft, picture, share, 1 - share)  # type: ignore[return-value]


def cut_head(picture: Picture, mesh: Mesh, random: Generator) -> Picture:
    """The frame's top edge runs somewhere between the eyes and the chin. The picture keeps its shape."""
    (left, top, right, bottom), (height, width) = mesh.box, picture.shape[:2]
    edge = int(np.clip(top + random.uniform(0.4, 1) * (bottom - top), 1, 0.75 * height))
    narrower = round(width * (1 - edge / height))
    start = int(np.clip((left + right - narrower) / 2, 0, width - narrower))
    return cv2.resize(picture[edge:, start : start + narrower], (width, height), interpolation=cv2.INTER_CUBIC)  # type: ignore[return-value]


FACE_EDITS: dict[str, Callable[[Picture, Mesh, Generator], Picture]] = {
    "shut_eyes": shut_eyes,
    "half_word": half_word,
    "soft_face": soften_face,
    "cut_head": cut_head,
}
