"""A close look at one face: what the probes `face_kind`, `rough_eyes`, `mouth` and `face_focus` read."""

from dataclasses import dataclass

import cv2
import numpy as np

from heroframe.arrays import Array, Picture, unit
from heroframe.features import landmarks
from heroframe.features.landmarks import Mesh, Square
from heroframe.features.view import Networks
from heroframe.runtime.bundle import Bundle

KINDS = ("open", "closed", "away", "none")
MOUTHS = ("rest", "smile", "shout", "speaking")
_GRID, _SIDE, _ROUGH_GRID = (8, 8), 112, (10, 10)
_MESH_MARGIN, _BOX_MARGIN = 1.15, 1.25
_MOUTH_OPENINGS = np.linspace(0, 0.48, 7)
_BLURS = (0.5, 1, 2, 4)


@dataclass(frozen=True)
class CloseLook:
    # The picture, with the face brought to one brightness, so that neither its light nor its skin counts.
    picture: Picture
    # In pixels. It may reach outside the picture.
    box: Array
    # None for a face that is no person's, or that is turned too far away.
    mesh: Mesh | None

    @classmethod
    def at(cls, picture: Picture, box: Array, networks: Networks) -> "CloseLook":
        """`box` is a rough one, in shares of the picture."""
        box = box * np.tile(picture.shape[1::-1], 2)
        levelled = landmarks.levelled(picture, box)
        mesh = landmarks.find_mesh(levelled, box, networks)
        return cls(levelled, mesh.box if mesh else box, mesh)

    @property
    def square(self) -> Square:
        return self.mesh.square(_MESH_MARGIN) if self.mesh else landmarks.square_around(self.box, _BOX_MARGIN)

    def kind_row(self, networks: Networks) -> Array:
        """DINOv2's view of the whole face and of its eyes; then, with a mesh, its lids and its pose."""
        tokens = networks.run("dino", self.square.cut_from(self.picture, _SIDE), _GRID)
        seen = [unit(tokens[0]), unit(tokens[1:].reshape(*_GRID, -1)[2:4, 1:7].mean(axis=(0, 1)))]
        measured = np.zeros(6 + landmarks.EYE_CODE)
        if mesh := self.mesh:
            eyes = landmarks.measure_eyes(self.picture, mesh, networks)
            pose = [abs(mesh.turn), mesh.nod, min(mesh.mouth_opening, 0.6)]
            measured[:] = [1, *np.minimum(eyes.openings, 0.4), *pose, *eyes.codes.mean(axis=0)]
        return np.concatenate([*seen, measured])

    def rough_eyes_row(self, networks: Networks) -> Array:
        """SigLIP's view. It costs five times as much, and knows a sleeping animal, which no mesh fits."""
        return unit(networks.run("siglip", self.square.cut_from(self.picture, 16 * _ROUGH_GRID[0]), _ROUGH_GRID)[0])

    def focus_row(self) -> Array:
        """How fast its edges fade as it is blurred, in its worse direction; and its size. Contrast does not count."""
        inner = landmarks.square_around(self.box, 0.8)
        side = max(round(inner.side), 8)
        grey = cv2.cvtColor(inner.cut_from(self.picture, side), cv2.COLOR_RGB2GRAY).astype(np.float32)
        blurred = [cv2.GaussianBlur(grey, (0, 0), blur) for blur in _BLURS]
        slopes = np.log([[(np.diff(one, axis=axis) ** 4).mean() + 1e-3 for one in blurred] for axis in (0, 1)]) / 4
        fading = -np.diff(slopes)
        return np.array([*fading.min(axis=0), *fading.max(axis=0), np.log(side) / 4])


def speaking(mesh: Mesh, bundle: Bundle) -> float:
    """From 0 to 1: how plainly the mouth is caught in mid-word. Doubt is left out: it follows the lips' shape."""
    chance, tuned = bundle.probe("mouth", mouth_row(mesh)[None])[0, MOUTHS.index("speaking")], bundle.tuning.mouth
    parted = np.interp(mesh.mouth_opening, (tuned.shut, tuned.parted), (0, 1))
    return float(parted * np.interp(chance, (tuned.doubtful, tuned.plain), (0, 1)))


def mouth_row(mesh: Mesh) -> Array:
    """Half a word lies between a shut mouth and a shout, so the opening is given as closeness to each of several."""
    bumps = np.exp(-(((min(mesh.mouth_opening, 0.5) - _MOUTH_OPENINGS) / _MOUTH_OPENINGS[1]) ** 2))
    return np.concatenate([bumps, mesh.code])
