"""Where to crop a picture to a shape, and where a title can go. Boxes are (left, top, right, bottom), in shares."""

from dataclasses import dataclass

import cv2
import numpy as np

from heroframe.arrays import Array, Picture, to_array
from heroframe.v1.result_pb2 import Box
from heroframe.v1.stages_pb2 import Choice

WHOLE = np.array([0.0, 0, 1, 1])
_PLACES = 129
_ALL = 0.999
# Room around a face for ears, hair and chin, in its own widths and heights.
_HEAD = np.array([-0.25, -0.35, 0.25, 0.1])
# And for the error in its box, in shares of the picture.
_DOUBT = np.array([-0.015, -0.015, 0.015, 0.015])
# Where the main face sits best in a crop, across and down.
_SEAT = (0.5, 0.4)
_TITLE_MARGIN = 0.05
_GRID = 64


def to_box(sides: Array) -> Box:
    left, top, right, bottom = np.round(sides, 5).tolist()
    return Box(left=left, top=top, right=right, bottom=bottom)


def sides_of(box: Box) -> Array:
    return np.array([box.left, box.top, box.right, box.bottom])


@dataclass(frozen=True)
class Subject:
    """What a crop should keep."""

    # The most prominent first.
    faces: Array
    saliency: Array

    @classmethod
    def of(cls, choice: Choice) -> "Subject":
        return cls(np.array([sides_of(face) for face in choice.frame.faces]).reshape(-1, 4), to_array(choice.saliency))

    def heads(self) -> Array:
        return np.clip(self.faces + _DOUBT + _HEAD * np.tile(self.faces[:, 2:] - self.faces[:, :2], 2), 0, 1)  # type: ignore[no-any-return]


def frame(subject: Subject, picture_ratio: float, ratio: float | None, within: Array = WHOLE) -> tuple[Array, float]:
    """The largest box of this ratio that lies `within`, placed on the subject, and how little it loses, from 0 to 1."""
    room = within[2:] - within[:2]
    excess = picture_ratio * room[0] / room[1] / ratio if ratio else 1
    axis = int(excess < 1)
    length = room[axis] * min(excess, 1 / excess)
    starts = within[axis] + np.linspace(0, room[axis] - length, _PLACES)
    ends = starts + length

    def inside(boxes: Array) -> Array:
        """Of each box, for each place."""
        near, far = boxes[:, axis, None], boxes[:, axis + 2, None]
        return np.clip((np.minimum(ends, far) - np.maximum(starts, near)) / np.maximum(far - near, 1e-6), 0, 1)  # type: ignore[no-any-return]

    profile = (np.maximum(subject.saliency, 1e-3) ** 3).sum(axis=axis)
    weight = np.cumsum([0, *profile])
    edges = np.linspace(0, 1, len(weight))
    kept = (np.interp(ends, edges, weight) - np.interp(starts, edges, weight)) / weight[-1]
    loss = 0.5 * (1 - kept)
    if len(subject.faces):
        faces, heads = inside(subject.faces), inside(subject.heads())
        heights = subject.faces[:, 3] - subject.faces[:, 1]
        rank = np.minimum(heights / heights[0], 1)[1:, None]
        # Another face may be left out, at a cost if it is as large; it may not be cut through.
        cut = (faces[1:] > 0) * (faces[1:] < _ALL) + np.minimum(heads[1:], 1 - heads[1:])
        others = (0.5 * rank * cut + 0.45 * rank**2 * (faces[1:] < _ALL)).sum(axis=0)
        loss = loss / 2 + 0.6 * (faces[0] < _ALL) + (1 - heads[0]) + others
        seat = (subject.faces[0, axis::2].mean() - starts) / length - _SEAT[axis]
        # The less room there is around the main face, the more it matters that it sits in the middle.
        poise = 3 * (1 - heads[0]) + (0.8 + 20 * (1 - heads[0].max())) * seat**2
    else:  # What stands out belongs in the middle.
        middle = np.average((edges[1:] + edges[:-1]) / 2, weights=profile**2)
        middle = middle if within[axis] < middle < within[axis + 2] else within[axis::2].mean()
        poise = 0.1 * ((starts + length / 2 - middle) / length) ** 2
    best = int(np.argmin(loss + poise))
    box = within.copy()
    box[axis::2] = starts[best], ends[best]
    return box, float(np.clip(1 - loss[best], 0, 1))


def calmest_box(image: Picture, subject: Subject, crop: Array) -> Array:
    """The place in a cropped image with the least detail, away from faces and the subject."""
    grey = cv2.cvtColor(cv2.resize(image, (_GRID, _GRID), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)
    origin, size, centres = crop[:2], crop[2:] - crop[:2], (np.arange(_GRID) + 0.5) / _GRID
    rows, columns = (
        ((origin[axis] + centres * size[axis]) * subject.saliency.shape[1 - axis]).astype(int) for axis in (1, 0)
    )
    busy = 4 * np.hypot(*np.gradient(grey / 255)) + 0.5 * subject.saliency[np.ix_(rows, columns)] ** 2
    # Of a face that fills the image, the chin is the part to cover.
    eyes = subject.heads()
    eyes[:, 3] = subject.faces[:, 1::2] @ (0.25, 0.75)
    for box in np.vstack([subject.heads(), eyes, eyes]):
        left, top, right, bottom = np.clip((box - np.tile(origin, 2)) / np.tile(size, 2) * _GRID, 0, _GRID).astype(int)
        busy[top:bottom, left:right] += 2
    width, height = (26, 15) if image.shape[1] > image.shape[0] else (48, 11)
    margin = int(np.ceil(_TITLE_MARGIN * _GRID))
    windows = np.lib.stride_tricks.sliding_window_view(busy[margin:-margin, margin:-margin], (height, width))
    top, left = np.add(np.unravel_index(np.argmin(windows.mean(axis=(2, 3))), windows.shape[:2]), margin)
    return np.array([left, top, left + width, top + height], float) / _GRID  # type: ignore[no-any-return]
