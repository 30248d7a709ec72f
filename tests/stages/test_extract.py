from pathlib import Path

from heroframe.learning.shipped.portrait_probe import read_faces
from heroframe.stages.extract import _with_open_eyes


def test_a_blink_gives_way_to_open_eyes_and_seldom_the_reverse(corpus, models, tmp_path):
    header, *rows = (Path(__file__).parents[2] / "labels/faces.csv").read_text().splitlines()
    (tmp_path / "faces.csv").write_text("\n".join([header, *(row for row in rows if "steel-battle" in row)]))
    faces = read_faces(tmp_path / "faces.csv", corpus)
    closed, opened = ([face.picture for face in faces if face.kind == kind][:8] for kind in ("closed", "open"))
    pairs = [dict(enumerate(pair)) for pair in zip(closed, opened, strict=True)]
    assert sum(_with_open_eyes(0, [1], pictures, models) for pictures in pairs) >= 6
    assert sum(_with_open_eyes(1, [0], pictures, models) for pictures in pairs) >= 7
