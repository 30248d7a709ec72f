"""Bars that hold an enlarged, blurred copy of the picture, as beside upright video from a phone."""

import cv2
import numpy as np

from heroframe.arrays import Array, Picture
from heroframe.v1.stages_pb2 import Bars

_SHALLOWEST, _DEEPEST = 0.08, 0.42
# The bars' fine detail is only noise, or below a share of the picture's: with a plain seam, and with a faint one.
_NOISE, _SOFTER, _MUCH_SOFTER = 0.6, 0.9, 0.4
# How many times steeper a seam is than the bar beside it: to find the bars, and to know them again.
_PLAIN_SEAM, _FAINT_SEAM = 3, 1.6
_BESIDE, _COPY = 8, 0.7
_COMPARED = (48, 27)


def measure(picture: Picture) -> Bars:
    """They lie at the ends of its longer side."""
    grey = _lying(picture)
    first, last = (round(share * grey.shape[1]) for share in (_SHALLOWEST, _DEEPEST))
    if min(first, len(grey)) <= _BESIDE or not _is_soft(grey, first, _SOFTER):
        return Bars()
    seams = _seams(grey, first, last)
    edge = first + int(seams.min(axis=0).argmax())
    if seams[:, edge - first].min() < _PLAIN_SEAM or not _is_soft(grey, edge - 2, _SOFTER) or not _is_copy(grey, edge):
        return Bars()
    depth = (edge + 1.5) / grey.shape[1]
    return Bars(left=depth, right=depth) if picture.shape[1] > picture.shape[0] else Bars(top=depth, bottom=depth)


def is_padded(picture: Picture, depth: float) -> bool:
    """Whether it has the bars that other frames of its movie have shown."""
    grey = _lying(picture)
    edge = round(depth * grey.shape[1]) - 2
    if edge - 2 <= _BESIDE:
        return False
    weaker, stronger = sorted(_seams(grey, edge - 2, edge + 3).max(axis=1))
    return bool(weaker > _PLAIN_SEAM or (stronger > _FAINT_SEAM and _is_soft(grey, edge - 3, _MUCH_SOFTER)))


def _lying(picture: Picture) -> Array:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    return grey if grey.shape[1] > grey.shape[0] else cv2.transpose(grey)


def _is_soft(grey: Array, depth: int, share: float) -> bool:
    """Of both bars. A logo may lie in one, so it is the usual column that counts."""
    detail = np.abs(cv2.Sobel(grey[:, ::2], cv2.CV_16S, 0, 2, ksize=1)).mean(axis=0)
    part, middle = max(depth // 2, 1), round(_DEEPEST * len(detail))
    most = max(share * np.median(detail[middle:-middle]), _NOISE)
    return bool(max(np.median(detail[:part]), np.median(detail[-part:])) < most)


def _seams(grey: Array, first: int, last: int) -> Array:
    """For each side and each depth from `first`, how much steeper the step there is than those just outside it."""
    sides = np.array([side[::5, first - _BESIDE - 1 : last + 1] for side in (grey, grey[:, ::-1])], np.int16)
    steps = np.sort(np.abs(sides[..., 2:] - sides[..., :-2]), axis=1)[:, sides.shape[1] * 3 // 5]
    outside = np.lib.stride_tricks.sliding_window_view(steps, _BESIDE - 2, axis=1).mean(axis=2)
    return steps[:, _BESIDE:] / (outside[:, : last - first] + 0.7)  # type: ignore[no-any-return]


def _is_copy(grey: Array, edge: int) -> bool:
    """The copy is stretched to fill the frame, or enlarged until it does."""
    inner, trim = grey[:, edge:-edge], len(grey) * edge // grey.shape[1]
    bars = np.abs(np.arange(_COMPARED[0]) + 0.5 - _COMPARED[0] / 2) > _COMPARED[0] * (0.5 - edge / grey.shape[1]) + 1
    own, *copies = (
        cv2.resize(p, _COMPARED, interpolation=cv2.INTER_AREA) for p in (grey, inner, inner[trim : len(inner) - trim])
    )
    blurred = (cv2.blur(copy, (size, size))[:, bars] for copy in copies for size in (3, 9))
    return any(cv2.matchTemplate(own[:, bars], copy, cv2.TM_CCOEFF_NORMED) > _COPY for copy in blurred)
