from itertools import product
from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.movies import write_movie
from heroframe.learning.shipped.close_probes import read_faces
from heroframe.stages.moment import Instant, best_moment, with_open_eyes
from heroframe.stages.tracking import best_expressions
from heroframe.times import span
from heroframe.v1.stages_pb2 import Bars, Extent, Look, Shot
from tests.clips import Remembering, reading
from tests.faces import CLOSE_UP, main_face, spoiled


def moving(pictures):
    return [np.roll(picture, 3 * number, axis=1) for number, picture in enumerate(pictures)]


def moment_in(pictures, folder, models):
    """The number of the frame that is chosen for a sample at frame 12."""
    whole = span(0, len(pictures) / 24)
    shot = Shot(extent=Extent(range=whole, widest=whole), time_seconds=0.5, search=span(0.5, 0.8), allowed=whole)
    with reading(write_movie(folder / "a.mp4", pictures, crf="14")) as reader:
        return round(best_moment(reader, shot, Look(), models).time * 24)


def test_a_blink_that_outlasts_the_usual_search_is_stepped_out_of(tmp_path, models):
    pictures = [spoiled("shut_eyes") if 10 <= number < 24 else CLOSE_UP for number in range(48)]
    assert moment_in(moving(pictures), tmp_path, models) > 24


def test_the_search_stops_at_a_cut(tmp_path, models):
    assert moment_in([spoiled("shut_eyes")] * 24 + [255 - CLOSE_UP[::-1]] * 2 + [CLOSE_UP] * 22, tmp_path, models) < 24


@pytest.mark.parametrize("height", [1, 0.7])
def test_a_blink_is_judged_against_the_same_face_however_narrow_its_eyes(models, height):
    shut, wide = (cv2.resize(picture, None, fx=1, fy=height) for picture in (spoiled("shut_eyes"), CLOSE_UP))
    pictures = moving([wide] * 4 + [shut] * 3 + [wide] * 4)
    assert {4, 5, 6}.isdisjoint(best_expressions(pictures, 5, main_face(pictures[5], models), models)[:6])
    assert best_expressions([wide] * 5, 2, main_face(wide, models), models)[0] == 2


def test_without_landmarks_a_blink_gives_way_to_open_eyes_and_seldom_the_reverse(corpus, models, tmp_path):
    """Int8 rounding differs between processors and can tip any one pair, so these are rates over every pair."""
    header, *rows = (Path(__file__).parents[2] / "labels/faces.csv").read_text().splitlines()
    shut, wide = ([row for row in rows if row.startswith("films/") and kind in row] for kind in (",closed,", ",open,"))
    (tmp_path / "faces.csv").write_text("\n".join([header, *shut, *wide[:: len(wide) // 40]]))
    models = Remembering(models)

    def moments(kind):
        for face in read_faces(tmp_path / "faces.csv", corpus):
            found = (moment := Instant(0, face.picture, Bars())).face(models)
            centre = found.box.reshape(2, 2).mean(axis=0)
            is_main = found.examined and (face.box[:2] < centre).all() and (centre < face.box[2:]).all()
            if face.kind == kind and is_main and not found.person and found.confidence > 0.7:
                yield moment

    pairs = list(product(moments("closed"), moments("open")))
    assert len(pairs) > 100
    assert np.mean([with_open_eyes(closed, [opened], models) is opened for closed, opened in pairs]) >= 6 / 8
    assert np.mean([with_open_eyes(opened, [closed], models) is opened for closed, opened in pairs]) >= 7 / 8
