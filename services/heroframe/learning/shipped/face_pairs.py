"""Copies of graded frames in which only the face is worse, so that their order is known."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np

from heroframe.arrays import Picture
from heroframe.features.close_look import CloseLook
from heroframe.features.portraits import Portrait
from heroframe.features.view import Networks
from heroframe.learning.examples import Example
from heroframe.learning.face_edits import FACE_EDITS
from heroframe.models import Models
from heroframe.parallel import in_parallel

_WEAK, _FAIR = 1 / 3, 2 / 3
_SMALLEST_FACE = 0.13
# What each edit spoils. Not every edit convinces, so a copy is kept only if that was good and has plainly fallen.
_GOOD: dict[str, Callable[[Portrait], float]] = {
    "shut_eyes": lambda face: face.open,
    "half_word": lambda face: 1 - face.speaking,
    "soft_face": lambda face: face.focus,
    "cut_head": lambda face: face.confidence * face.whole,
}
_WAS, _LOST = 0.7, 0.3


def face_pairs(examples: Sequence[Example], models: Models, networks: Networks) -> list[Example]:
    """Of each fair or strong frame with a person's face. A copy falls by a grade; without its head, to weak."""

    def main_face(picture: Picture) -> Portrait:
        return Portrait(*models.describe([picture], ["face_measures"])[0]["face_measures"][0])

    def spoil(example: Example) -> list[Example]:
        face, random = main_face(example.picture), np.random.default_rng(crc32(example.label.item.encode()))
        mesh = face.person and face.size > _SMALLEST_FACE and CloseLook.at(example.picture, face.box, networks).mesh
        if not mesh:
            return []
        edited = {
            name: edit(example.picture, mesh, random) for name, edit in FACE_EDITS.items() if _GOOD[name](face) > _WAS
        }
        return [
            replace(
                example,
                picture=picture,
                target=_WEAK if name == "cut_head" else example.target - _WEAK,
                degradation=name,
            )
            for name, picture in edited.items()
            if _GOOD[name](main_face(picture)) < _GOOD[name](face) - _LOST
        ]

    good = [example for example in examples if not example.degradation and example.target > _FAIR - 0.01]
    return [copy for copies in in_parallel(spoil, good) for copy in copies]
