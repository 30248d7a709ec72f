"""Teaches a small model to tell open eyes from closed ones, and faces from what only looks like one."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from heroframe.arrays import Array, Picture
from heroframe.features import portraits
from heroframe.features.view import Networks
from heroframe.learning.examples import load_examples
from heroframe.learning.export import export
from heroframe.learning.labels import Label
from heroframe.parallel import in_parallel


@dataclass(frozen=True)
class LabelledFace:
    picture: Picture
    box: Array
    group: str
    kind: str

    def cut_out(self) -> Picture:
        return portraits.cut_out(self.picture, self.box)


def read_faces(table: Path, corpus: Path) -> list[LabelledFace]:
    rows = list(csv.DictReader(table.read_text().splitlines()))
    labels = [
        Label(
            corpus / row["file"],
            line,
            "",
            row["file"],
            f"{table}:{line}",
            tuple(map(float, row["time_seconds"].split())),
        )
        for line, row in enumerate(rows, 2)
    ]
    return [
        LabelledFace(
            example.picture,
            np.array([float(row[side]) for side in ("left", "top", "right", "bottom")]),
            row["group"],
            row["label"],
        )
        for row, example in zip(rows, load_examples(labels), strict=True)
    ]


def portrait_probe(faces: Sequence[LabelledFace], networks: Networks) -> bytes:
    """It gives the chance of each of `portraits.KINDS`. Each face is also learnt in a mirror."""
    crops = [np.ascontiguousarray(face.cut_out()[:, ::way]) for face in faces for way in (1, -1)]
    rows = np.array(list(in_parallel(lambda crop: portraits.embed(crop, networks), crops)))
    kinds = np.repeat([portraits.KINDS.index(face.kind) for face in faces], 2)
    return export(LogisticRegression(C=3, max_iter=300).fit(rows, kinds), rows)
