"""The faces of a picture, and what the largest show: their eyes, mouths, turn and focus."""

from typing import NamedTuple

import numpy as np

from heroframe.arrays import Array
from heroframe.features import faces
from heroframe.features.close_look import CloseLook, speaking
from heroframe.features.face_finder import Sighting, find_faces, overlap
from heroframe.features.view import View
from heroframe.runtime.tuning import Tuning

# The descriptor `portraits` has this many of each face's fields.
_BRIEF = 8


class Portrait(NamedTuple):
    """One face. Its box is in shares of the picture. The fields after that are zero unless it was examined."""

    confidence: float
    left: float
    top: float
    right: float
    bottom: float
    # The chances of open and of closed eyes. The rest is that they cannot be seen.
    open: float = 0
    closed: float = 0
    # The level of its lighter parts, which its skin sets as much as its light does. No shipped system reads it.
    level: float = 0
    examined: float = 0
    # Whether it has landmarks, without which `speaking` and `turn` are zero.
    person: float = 0
    # From 0 to 1: how plainly its mouth is caught in mid-word.
    speaking: float = 0
    # In degrees, either way.
    turn: float = 0
    # The chance that it is in focus.
    focus: float = 0
    # The share of it, from the brows down, that lies inside the picture.
    whole: float = 0

    @property
    def box(self) -> Array:
        return np.array(self[1:5])

    @property
    def size(self) -> float:
        return float(np.sqrt((self.right - self.left) * (self.bottom - self.top)))

    def prominence(self, tuned: Tuning) -> float:
        """A box without landmarks is a loose one."""
        return float(faces.prominence(self.confidence, self.bottom - self.top) * (self.person or tuned.loose))

    def weight(self, tuning: Tuning) -> float:
        """From 0 to 1: how far it is the picture's subject."""
        sure = np.interp(self.confidence, (tuning.faces.doubtful, tuning.faces.certain), (0, 1))
        return float(sure * min(self.size / tuning.faces.readable_size, 1) * self.examined)


def measure(view: View) -> Array:
    """One `Portrait` a row, the most prominent first; unused rows are zero."""
    return view.once(_measure)


def describe(view: View) -> Array:
    return measure(view)[:, :_BRIEF]


def sure_boxes(portraits: Array, tuning: Tuning) -> Array:
    return portraits[portraits[:, 0] > tuning.faces.sure, 1:5]


def _measure(view: View) -> Array:
    rows, tuned = np.zeros((faces.MOST, len(Portrait._fields))), view.bundle.tuning.faces
    for place, one in enumerate(find_faces(view)):
        main = Portrait(*faces.by_prominence(rows)[0])
        beside_main = tuned.second_size * (main.bottom - main.top) * (main.confidence > tuned.sure)
        if place < tuned.most_examined and one.height > max(tuned.smallest, beside_main):
            rows[place] = _examine(view, one, main=main.confidence < tuned.sure)
        else:  # Patches alone take the back of a head for a face.
            rows[place, :5] = one.confidence * (1 if one.detected else tuned.unexamined), *np.clip(one.box, 0, 1)
    # Two sightings may have led to one face. The one with landmarks is then the better.
    rows = np.array(sorted(faces.by_prominence(rows), key=lambda row: -Portrait(*row).person))
    for place, row in enumerate(rows):
        row *= not any(overlap(row[1:5], earlier[1:5]) for earlier in rows[:place])
    return np.array(sorted(rows, key=lambda row: -Portrait(*row).prominence(tuned)))


def kind_of(close: CloseLook, view: View, *, main: bool) -> Array:
    """The chance of each of `close_look.KINDS`. Only the main face is worth SigLIP's time."""
    chances = view.bundle.probe("face_kind", close.kind_row(view.networks)[None])[0]
    if main and not close.mesh and chances[:2].sum() > view.bundle.tuning.faces.eyes_show:
        closed = view.bundle.probe("rough_eyes", close.rough_eyes_row(view.networks)[None])[0, -1]
        chances[:2] = chances[:2].sum() * np.array([1 - closed, closed])
    return chances  # type: ignore[no-any-return]


def _examine(view: View, one: Sighting, *, main: bool) -> Portrait:
    bundle, close = view.bundle, CloseLook.at(view.picture, one.box, view.networks)
    *seen, none = kind_of(close, view, main=main)
    opened, closed, _ = np.divide(seen, sum(seen))
    box = close.box / np.tile(view.picture.shape[1::-1], 2)
    left, top, right, bottom = inside = np.clip(box, 0, 1)
    brows = box[1] + bundle.tuning.faces.forehead * (box[3] - box[1])
    face = close.square.cut_from(view.picture, 16)[4:12, 4:12].max(axis=2)
    return Portrait(
        np.sqrt(one.confidence) * min(bundle.tuning.faces.benefit_of_doubt * (1 - none), 1),
        *inside,
        open=opened,
        closed=closed,
        level=np.quantile(face, 0.8) / 255,
        examined=1,
        person=bool(close.mesh),
        speaking=speaking(close.mesh, bundle) if close.mesh else 0,
        turn=abs(close.mesh.turn) if close.mesh else 0,
        focus=bundle.probe("face_focus", close.focus_row()[None])[0, -1],
        whole=(right - left) * max(bottom - max(top, brows), 0) / max((box[2] - box[0]) * (box[3] - brows), 1e-9),
    )  # type: ignore[misc]
