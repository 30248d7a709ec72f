import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.movies import photo
from heroframe.features.landmarks import Square
from heroframe.local import score_picture
from tests.clips import reading
from tests.faces import BOX, CLOSE_UP, main_face, spoiled


def test_a_face_has_a_tight_box_and_looks_at_us(models):
    face = main_face(CLOSE_UP, models)
    assert face.box == pytest.approx(BOX, abs=0.03)
    assert min(face.confidence, face.person, face.open, face.focus, face.whole, 1 - face.speaking) > 0.8
    assert face.turn < 15
    assert main_face(photo("coffee"), models).confidence < 0.5


@pytest.mark.parametrize("degrees", [-50, 30])
def test_a_tilted_head_keeps_its_landmarks(models, degrees):
    face = main_face(cv2.warpAffine(CLOSE_UP, cv2.getRotationMatrix2D((256, 134), degrees, 1), (512, 288)), models)
    assert min(face.person, face.open) > 0.8


def test_how_light_a_face_is_does_not_count_for_its_eyes(models):
    light, dark = (score_picture(picture, models)[1] for picture in (CLOSE_UP, (CLOSE_UP * 0.35).astype(np.uint8)))
    for name in ("faces", "eyes", "focus", "mouth"):
        assert dark[name] == pytest.approx(light[name], abs=0.05)


@pytest.mark.parametrize(("edit", "system"), [("shut_eyes", "blink"), ("soft_face", "focus"), ("cut_head", "faces")])
def test_a_spoiled_face_lowers_its_own_system_and_the_score(models, edit, system):
    (before, said), (after, says) = (score_picture(picture, models) for picture in (CLOSE_UP, spoiled(edit)))
    assert says[system] < said[system] - 0.3
    assert after < before - 0.05


def test_a_face_that_the_edge_cuts_is_not_whole(models):
    assert 0.5 < main_face(CLOSE_UP[:, 222:], models).whole < 0.9


def test_a_cartoon_has_a_face_with_open_eyes(corpus, models):
    with reading(corpus / "films/bunny.mp4") as reader:
        faces = [main_face(reader.shown_at(time).picture(), models) for time in (225, 340.3, 399.6)]
    assert all(min(face.confidence, face.open) > 0.6 for face in faces)
    assert not all(face.person for face in faces), "one at least is judged without landmarks"


@given(st.floats(20, 90), st.floats(-3, 3), st.floats(0.3, 0.7), st.floats(0.3, 0.7))
def test_a_square_within_a_square_is_where_the_cut_out_shows_it(side, roll, x, y):
    outer = Square(np.array([100.0, 80]), side, roll)
    picture = np.zeros((160, 200, 3), np.uint8)
    cv2.circle(picture, np.rint(outer.inner(np.array([x, y]), 0.5, 0).centre).astype(int).tolist(), 2, (255,) * 3, -1)
    rows, columns = np.nonzero(outer.cut_from(picture, 40)[..., 0] > 60)
    assert (columns.mean() / 40, rows.mean() / 40) == pytest.approx((x, y), abs=0.06)
