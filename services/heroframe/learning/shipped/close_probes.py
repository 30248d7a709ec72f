"""Teaches small models what a face shows: its eyes, its mouth, its focus, and whether it is a face at all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from heroframe.arrays import Array, Picture, unit
from heroframe.features.close_look import KINDS, MOUTHS, CloseLook, mouth_row
from heroframe.features.view import Networks
from heroframe.learning.export import export
from heroframe.learning.face_edits import shut_eyes, soften_face
from heroframe.learning.shipped.tables import Row, examples_named, read_table
from heroframe.parallel import in_parallel

# Its crops are many, large and mostly posed, unlike a film's faces.
_POSED, _POSED_WEIGHT = "fairface", 0.4
# In pixels. A smaller face looks soft to a labeller however well it was focused.
_LARGE = 90
# Blinks are rare among the labels, but a drawn one teaches less than a real one.
_DRAWN_WEIGHT = 0.3
_SENTENCES_GAIN = 60
# The length of each part of a row, and a factor that brings it to about the spread of the others.
_KIND_SCALES = ((768, 1), (1, 1), (2, 5), (2, 0.02), (1, 3), (512, 0.072))
_MOUTH_SCALES = ((7, 1), (288, 0.046))


@dataclass(frozen=True)
class LabelledFace:
    picture: Picture
    box: Array
    group: str
    kind: str
    # The table's other columns, which may be empty.
    more: Row
    weight: float = 1


class FaceLesson(NamedTuple):
    face: LabelledFace
    kind_row: Array
    rough_eyes_row: Array | None
    mouth_row: Array | None
    # Each with whether it is in focus.
    focus_rows: list[tuple[Array, bool]]

    @classmethod
    def of(cls, face: LabelledFace, networks: Networks, random: np.random.Generator, *, copy: bool) -> Self:
        close = CloseLook.at(face.picture, face.box, networks)
        sharp, large = face.more["focus"] == "sharp", close.box[2] - close.box[0] > _LARGE
        focus = [(close.focus_row(), sharp)] if sharp or (large and face.more["focus"]) else []
        if close.mesh and sharp:
            focus.append((replace(close, picture=soften_face(close.picture, close.mesh, random)).focus_row(), False))
        rough = close.rough_eyes_row(networks) if face.kind in KINDS[:2] and not copy else None
        return cls(face, close.kind_row(networks), rough, mouth_row(close.mesh) if close.mesh else None, focus)


def read_faces(table: Path, corpus: Path) -> list[LabelledFace]:
    rows = read_table(table)
    return [
        LabelledFace(
            example.picture,
            np.array([float(row[side]) for side in ("left", "top", "right", "bottom")]),
            row["group"],
            row["label"],
            row,
        )
        for row, example in zip(rows, examples_named(rows, corpus), strict=True)
    ]


def face_lessons(faces: Sequence[LabelledFace], networks: Networks) -> list[FaceLesson]:
    """Each face as it is, and in a mirror as a film might show it. Every other open one is also given a blink."""

    def versions(number: int) -> list[FaceLesson]:
        face, random = faces[number], np.random.default_rng(number)
        lessons = [
            FaceLesson.of(one, networks, random, copy=one is not face) for one in (face, _as_in_a_film(face, random))
        ]
        if face.kind == "open" and number % 2 and (mesh := CloseLook.at(face.picture, face.box, networks).mesh):
            shut = shut_eyes(face.picture, mesh, random)
            blink = replace(face, picture=shut, kind="closed", more={"mouth": "", "focus": ""}, weight=_DRAWN_WEIGHT)
            lessons.append(
                FaceLesson.of(_as_in_a_film(blink, random) if number % 4 > 1 else blink, networks, random, copy=True)
            )
        return lessons

    return [lesson for some in in_parallel(versions, range(len(faces))) for lesson in some]


def _as_in_a_film(face: LabelledFace, random: np.random.Generator) -> LabelledFace:
    """Smaller, dimmer and compressed."""
    scale = min(random.uniform(40, 110) / max((face.box[2] - face.box[0]) * face.picture.shape[1], 1), 1)
    small = cv2.resize(face.picture[:, ::-1], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    dim = cv2.convertScaleAbs(small, alpha=random.uniform(0.4, 1))
    picture = cv2.imdecode(cv2.imencode(".jpg", dim, [cv2.IMWRITE_JPEG_QUALITY, int(random.uniform(55, 95))])[1], 1)
    box = np.array([1 - face.box[2], face.box[1], 1 - face.box[0], face.box[3]])
    return replace(
        face, picture=np.asarray(picture), box=box, more=face.more | {"focus": face.more["focus"].replace("soft", "")}
    )


def close_probes(lessons: Sequence[FaceLesson], shut: Array) -> dict[str, bytes]:
    """`shut` is the way, in SigLIP's space, from open eyes to closed ones."""
    spoken = [one for one in lessons if one.mouth_row is not None and one.face.more["mouth"] in MOUTHS]
    # A head from behind is no face.
    kinds = [KINDS.index(one.face.kind.replace("back", "none")) for one in lessons]
    rows = np.array([one.kind_row for one in lessons])
    mouths = np.array([one.mouth_row for one in spoken])
    focus, sharp = map(np.array, zip(*(pair for one in lessons for pair in one.focus_rows), strict=True))
    said = [MOUTHS.index(one.face.more["mouth"]) for one in spoken]
    return {
        "face_kind": _classifier(rows, kinds, _KIND_SCALES, 1, _weights(lessons)),
        "rough_eyes": _rough_eyes([one for one in lessons if one.rough_eyes_row is not None], shut),
        "mouth": _classifier(mouths, said, _MOUTH_SCALES, 3),
        "face_focus": _classifier(focus, sharp, [(focus.shape[1], 1)], 100),
    }


def _weights(lessons: Sequence[FaceLesson]) -> Array:
    return np.array([one.face.weight * (_POSED_WEIGHT if one.face.group == _POSED else 1) for one in lessons])


def _rough_eyes(lessons: Sequence[FaceLesson], shut: Array) -> bytes:
    """The labels hold few animals, so it leans on what the sentences know."""
    rows, closed = np.array([one.rough_eyes_row for one in lessons]), [one.face.kind == "closed" for one in lessons]
    stretch = np.eye(len(shut)) + _SENTENCES_GAIN * np.outer(unit(shut), shut)
    model = LogisticRegression(C=1.5, max_iter=300).fit(rows @ stretch, closed, _weights(lessons))
    model.coef_ = model.coef_ @ stretch
    return export(model, rows)


def _classifier(
    rows: Array,
    classes: Sequence[int] | Array,
    scales: Sequence[tuple[int, float]],
    freedom: float,
    weights: Array | None = None,
) -> bytes:
    scale, centre = np.concatenate([np.full(length, value) for length, value in scales]), rows.mean(axis=0)
    model = LogisticRegression(C=freedom, max_iter=300).fit((rows - centre) * scale, classes, weights)
    model.coef_ *= scale
    model.intercept_ -= model.coef_ @ centre
    return export(model, rows)
