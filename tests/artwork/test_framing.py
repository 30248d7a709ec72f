import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heroframe.artwork.framing import WHOLE, Subject, calmest_box, frame

FLAT = np.ones((16, 16), np.float32)
RATIOS = st.floats(0.3, 3)


def inside(inner, outer):
    return bool((inner[:2] >= outer[:2] - 1e-9).all() and (inner[2:] <= outer[2:] + 1e-9).all())


@given(RATIOS, RATIOS, st.floats(0, 0.85), st.floats(0, 0.85), st.integers(0, 99))
def test_a_crop_has_its_shape_and_keeps_a_face_that_fits(picture, wanted, left, top, seed):
    face = np.array([left, top, left + 0.05, top + 0.05])
    saliency = np.random.default_rng(seed).random((16, 16))
    box, fit = frame(Subject(face[None], saliency), picture, wanted)
    width, height = box[2:] - box[:2]
    assert picture * width / height == pytest.approx(wanted)
    assert max(width, height) == pytest.approx(1)
    assert inside(box, WHOLE)
    assert inside(face, box)
    assert 0 <= fit <= 1


@given(st.floats(0.05, 0.85))
def test_a_second_face_is_kept_or_left_out_but_never_cut(left):
    faces = np.array([[0.45, 0.2, 0.55, 0.45], [left, 0.2, left + 0.08, 0.42]])
    box, _ = frame(Subject(faces, FLAT), 16 / 9, 2 / 3)
    assert inside(faces[0], box)
    assert inside(faces[1], box) or faces[1, 2] <= box[0] or faces[1, 0] >= box[2]


def test_without_faces_it_follows_what_stands_out():
    saliency = np.full((16, 16), 0.1)
    saliency[:, 11:14] = 0.9
    box, _ = frame(Subject(np.zeros((0, 4)), saliency), 16 / 9, 2 / 3)
    assert box[::2].mean() == pytest.approx(12.5 / 16, abs=0.03)


def test_a_face_too_wide_for_the_shape_fits_badly():
    fits = [frame(Subject(np.array([[0.5 - w, 0.1, 0.5 + w, 0.9]]), FLAT), 16 / 9, 2 / 3)[1] for w in (0.1, 0.3)]
    assert fits[0] > 0.7 > 0.3 > fits[1]


def test_a_title_avoids_detail_and_faces():
    image = np.full((90, 160, 3), 90, np.uint8)
    image[45:] = np.random.default_rng(0).integers(0, 256, (45, 160, 3))
    box = calmest_box(image, Subject(np.array([[0.1, 0.1, 0.35, 0.45]]), FLAT), WHOLE)
    assert inside(box, np.array([0.35, 0.05, 0.95, 0.5]))
