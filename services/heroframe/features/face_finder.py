"""Where faces may be: BlazeFace finds people's, and DINOv2's patches add those of cartoons and animals."""

from typing import NamedTuple

import numpy as np

from heroframe.arrays import Array
from heroframe.features import face_detector, faces
from heroframe.features.view import View
from heroframe.runtime.tuning import Tuning

# About 320×192 pixels, in which a face of a fifteenth of the picture's height can be found.
_CELLS = 60


class Sighting(NamedTuple):
    confidence: float
    # Left, top, right and bottom, as shares of the picture. It may reach outside.
    box: Array
    # Whether the detector of people saw it.
    detected: bool

    @property
    def height(self) -> float:
        return float(self.box[3] - self.box[1])


def overlap(a: Array, b: Array) -> bool:
    """Whether either box holds the other's centre."""
    reach = np.maximum(a[2:] - a[:2], b[2:] - b[:2])
    return bool((np.abs(a[:2] + a[2:] - b[:2] - b[2:]) < reach).all())


def find_faces(view: View) -> list[Sighting]:
    """The most prominent first. Where both see one face, the detector's box is the tighter."""
    tuned = view.bundle.tuning.faces
    detected = face_detector.detect(view.picture, view.networks, _CELLS, faces.MOST)
    seen = [Sighting(face.confidence, face.box, True) for face in detected if face.confidence > tuned.likely_detection]
    found: list[Sighting] = []
    for one in [*seen, *(Sighting(row[0], row[1:], False) for row in faces.describe(view) if row[0])]:
        same = next((place for place, other in enumerate(found) if _one_face(one, other, tuned)), None)
        if same is None:
            found.append(one)
        elif not one.detected:
            found[same] = found[same]._replace(confidence=max(found[same].confidence, one.confidence))
    return sorted(found, key=lambda one: -faces.prominence(one.confidence, one.height))[: faces.MOST]


def _one_face(a: Sighting, b: Sighting, tuned: Tuning) -> bool:
    """The detector can take a part of a large face, such as an eye, for a small one."""
    return overlap(a.box, b.box) and bool(max(a.height, b.height) < tuned.same_size * min(a.height, b.height))
