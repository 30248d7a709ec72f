from itertools import product
from pathlib import Path

import numpy as np

from heroframe.learning.shipped.portrait_probe import read_faces
from heroframe.stages.extract import _main_face, _with_open_eyes
from tests.clips import Remembering


def test_a_blink_gives_way_to_open_eyes_and_seldom_the_reverse(corpus, models, tmp_path):
    """Int8 rounding differs between processors and can tip any one pair, so these are rates over every pair."""
    header, *rows = (Path(__file__).parents[2] / "labels/faces.csv").read_text().splitlines()
    shut, wide = (
        [row for row in rows if row.startswith("films/") and row.endswith(kind)] for kind in ("closed", "open")
    )
    (tmp_path / "faces.csv").write_text("\n".join([header, *shut, *wide[:: len(wide) // 30]]))
    models = Remembering(models)

    def is_main(face):
        found = _main_face(face.picture, models)
        centre = np.add((found.left, found.top), (found.right, found.bottom)) / 2
        return found.light > 0 and (face.box[:2] < centre).all() and (centre < face.box[2:]).all()

    faces = list(filter(is_main, read_faces(tmp_path / "faces.csv", corpus)))
    closed, opened = ([face.picture for face in faces if face.kind == kind] for kind in ("closed", "open"))
    pairs = [dict(enumerate(pair)) for pair in product(closed, opened)]
    assert len(pairs) > 800
    assert np.mean([_with_open_eyes(0, [1], pictures, models) for pictures in pairs]) >= 6 / 8
    assert np.mean([_with_open_eyes(1, [0], pictures, models) for pictures in pairs]) >= 7 / 8
