"""A person's face, point by point, from Google's Face Mesh and Iris networks."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from heroframe.arrays import Array, Picture, sigmoid
from heroframe.features import face_detector
from heroframe.features.view import Networks

MESH_SIDE, _MESH_POINTS = 192, 468
_EYE_SIDE, _EYE_POINTS, EYE_CODE = 64, 76, 512
# Below the first chance, a second try is in vain.
_HOPELESS, _PRESENT = 0.02, 0.5
# The square in which the detector seeks the face, upright and then leaning each way, and how sure it must be.
_SEARCH_MARGIN, _SEARCH_SIDE, _SEARCH_CELLS, _LEANS, _DETECTED = 2, 96, 9, (0, 1, -1), 0.25
# What fills less of the rough box is a part of the face, such as an eye.
_SMALLEST = 0.35
_LEVEL, _MOST_GAIN = 200, 4
# The networks were trained on squares of this many times the face's size, and of the eye's width.
FACE_MARGIN, _EYE_MARGIN = 1.5, 2.3
# Numbers of the mesh's points. Pairs run from left to right in the picture, or from top to bottom.
EYE_CORNERS, _CHEEKS, _BROW_AND_CHIN = ((33, 133), (362, 263)), (234, 454), (10, 152)
MOUTH_CORNERS, INNER_LIPS = (61, 291), (13, 14)
# And of an eye's: its corners, and the middle of its lower and upper lid.
_CORNERS, _LOWER_LID, _UPPER_LID = (0, 8), [3, 4, 5], [11, 12, 13]


@dataclass(frozen=True)
class Square:
    """A part of a picture, in pixels. `roll` is in radians."""

    centre: Array
    side: float
    roll: float = 0

    def placement(self, size: int) -> Array:
        """From the pixels of its cut-out to the picture's."""
        cosine, sine = self.side / size * np.cos(self.roll), self.side / size * np.sin(self.roll)
        turn = np.array([[cosine, -sine], [sine, cosine]])
        return np.column_stack([turn, self.centre - turn.sum(axis=1) * size / 2])

    def inner(self, centre: Array, side: float, roll: float) -> "Square":
        """A square that is given in shares of this one."""
        return Square(self.placement(1) @ np.append(centre, 1), self.side * side, self.roll + roll)

    def cut_from(self, picture: Picture, size: int) -> Picture:
        """Upright. What lies outside the picture repeats its edge."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        # Drawn at no less than its own size, so that shrinking it does not alias.
        drawn = size * max(round(self.side / size), 1)
        part = cv2.warpAffine(
            picture, self.placement(drawn), (drawn,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        return cv2.resize(part, (size, size), interpolation=cv2.INTER_AREA)  # type: ignore[return-value]


@dataclass(frozen=True)
class Mesh:
    # The chance that there is a person's face here at all.
    presence: float
    # Across, down and away, in the picture's pixels.
    points: Array
    # The network's last hidden layer.
    code: Array

    @property
    def box(self) -> Array:
        """From cheek to cheek and from brow to chin, in pixels. It may reach outside the picture."""
        return np.concatenate([self.points[:, :2].min(axis=0), self.points[:, :2].max(axis=0)])

    def square(self, margin: float = FACE_MARGIN) -> Square:
        across, down, _ = self.span((EYE_CORNERS[0][0], EYE_CORNERS[1][1]))
        return replace(square_around(self.box, margin), roll=np.arctan2(down, across))

    def span(self, pair: tuple[int, int]) -> Array:
        return self.points[pair[1]] - self.points[pair[0]]  # type: ignore[no-any-return]

    @property
    def turn(self) -> float:
        """In degrees, to the picture's left or right."""
        return _slant(self.span(_CHEEKS))

    @property
    def nod(self) -> float:
        """In degrees, downwards."""
        return _slant(self.span(_BROW_AND_CHIN))

    @property
    def mouth_opening(self) -> float:
        """As a share of the mouth's width."""
        return float(np.linalg.norm(self.span(INNER_LIPS)) / np.linalg.norm(self.span(MOUTH_CORNERS)))


@dataclass(frozen=True)
class Eyes:
    """The one nearer to the camera comes first."""

    # The gap between the lids, as a share of the eye's width.
    openings: Array
    codes: Array


def _fit_mesh(picture: Picture, square: Square, networks: Networks) -> Mesh:
    said = networks.convnet("facemesh")(square.cut_from(picture, MESH_SIDE)).ravel()
    points, log_odds, code = np.split(said, [3 * _MESH_POINTS, 3 * _MESH_POINTS + 1])
    points, placement = points.reshape(-1, 3), square.placement(MESH_SIDE)
    flat = points[:, :2] @ placement[:, :2].T + placement[:, 2]
    return Mesh(sigmoid(log_odds[0]), np.column_stack([flat, points[:, 2] * square.side / MESH_SIDE]), code)


def find_mesh(picture: Picture, box: Array, networks: Networks) -> Mesh | None:
    """From a rough box in pixels. The detector finds the face's size and tilt, and a first fit improves on those."""
    around = square_around(box, _SEARCH_MARGIN)
    for lean in _LEANS:
        searched = replace(around, roll=lean)
        (face,) = face_detector.detect(searched.cut_from(picture, _SEARCH_SIDE), networks, _SEARCH_CELLS, 1)
        square = searched.inner(np.array([face.x, face.y]), FACE_MARGIN * face.width, face.roll)
        inside = (box[:2] < square.centre).all() and (square.centre < box[2:]).all()
        if face.confidence > _DETECTED and inside and face.width * _SEARCH_MARGIN > _SMALLEST:
            rough = _fit_mesh(picture, square, networks)
            if rough.presence > _HOPELESS and (mesh := mesh_in(picture, rough.square(), networks)):
                return mesh
    return None


def mesh_in(picture: Picture, square: Square, networks: Networks) -> Mesh | None:
    """From a square that suits the face, if there is one."""
    mesh = _fit_mesh(picture, square, networks)
    return mesh if mesh.presence > _PRESENT else None


def levelled(picture: Picture, box: Array) -> Picture:
    """Brightened until what lies in the box is as light as any other face."""
    left, top, right, bottom = np.maximum(box, 0).astype(int)
    level = (
        np.quantile(part.max(axis=2), 0.95)
        if (part := picture[top : bottom + 1 : 2, left : right + 1 : 2]).size
        else _LEVEL
    )
    return cv2.convertScaleAbs(picture, alpha=float(np.clip(_LEVEL / max(level, 1), 1, _MOST_GAIN)))  # type: ignore[return-value]


def square_around(box: Array, margin: float) -> Square:
    corners = np.reshape(box, (2, 2))
    return Square(corners.mean(axis=0), margin * max(np.ptp(corners, axis=0).max(), 1))


def measure_eyes(picture: Picture, mesh: Mesh, networks: Networks) -> Eyes:
    openings, codes, roll = [], [], mesh.square().roll
    # The network knows only the eye on the picture's left, and sees the other in a mirror.
    for corners, way in list(zip(EYE_CORNERS, (1, -1), strict=True))[:: 1 if mesh.turn > 0 else -1]:
        side = _EYE_MARGIN * float(np.linalg.norm(mesh.span(corners)))
        eye = Square(mesh.points[list(corners), :2].mean(axis=0), side, roll).cut_from(picture, _EYE_SIDE)
        points, code = np.split(
            networks.convnet("iris")(np.ascontiguousarray(eye[:, ::way])).ravel(), [3 * _EYE_POINTS]
        )
        points = points.reshape(-1, 3)[:, :2]
        gap = np.linalg.norm(points[_LOWER_LID] - points[_UPPER_LID], axis=1).mean()
        openings.append(gap / np.linalg.norm(points[_CORNERS[0]] - points[_CORNERS[1]]))
        codes.append(code)
    return Eyes(np.array(openings), np.array(codes))


def _slant(span: Array) -> float:
    return float(np.degrees(np.arctan2(span[2], np.hypot(*span[:2]))))
