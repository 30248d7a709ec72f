import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.movies import photo
from heroframe.arrays import unit
from heroframe.fusion import scenes
from heroframe.fusion.variety import Traits, choose
from heroframe.runtime.bundle import Bundle

TUNING = Bundle.load().tuning
DUPLICATE = TUNING.variety.duplicate


def traits_of(pictures, places, characters=None):
    characters = np.zeros((len(places), 1)) if characters is None else characters
    return [Traits(picture, who, 0, place) for picture, who, place in zip(pictures, characters, places, strict=True)]


@given(st.integers(0, 10**6), st.integers(1, 30))
def test_the_best_comes_first_and_no_two_are_alike(seed, size):
    random = np.random.default_rng(seed)
    merits, embeddings = random.random(size), unit(random.normal(size=(size, 3)))
    chosen = list(choose(merits, traits_of(embeddings, random.random(size)), TUNING))
    assert chosen[0] == merits.argmax()
    assert (np.triu(embeddings[chosen] @ embeddings[chosen].T, 1) < DUPLICATE).all()
    assert ((embeddings @ embeddings[chosen].T).max(axis=1) >= DUPLICATE).all()


def test_of_equal_frames_the_furthest_in_time_is_taken():
    assert list(choose(np.array([1, 0.9, 0.9]), traits_of(np.eye(3), [0, 0.01, 0.9]), TUNING)) == [0, 2, 1]


def test_another_character_beats_a_second_frame_of_the_same_one():
    traits = traits_of(np.eye(3), [0, 0.5, 1], np.eye(2)[[0, 0, 1]])
    assert list(choose(np.array([1, 0.92, 0.9]), traits, TUNING)) == [0, 2, 1]


def test_a_settled_frame_rules_out_its_duplicate_however_good():
    traits = traits_of(np.eye(2)[[0, 0, 1]], [0, 0.5, 1])
    assert list(choose(np.array([0.1, 1, 0.5]), traits, TUNING, settled=1)) == [2]


def test_another_scene_beats_another_angle_unless_it_is_much_weaker():
    traits, same = traits_of(np.eye(3), [0, 0.5, 1]), np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1]])
    assert list(choose(np.array([0.9, 0.85, 0.8]), traits, TUNING, scenes=same)) == [0, 2, 1]
    assert list(choose(np.array([0.9, 0.85, 0.5]), traits, TUNING, scenes=same)) == [0, 1, 2]


def test_two_angles_of_one_room_are_one_scene_and_a_cut_to_another_place_is_not(models):
    room = photo("motorcycle")
    described = models.describe([room[:300, :420], room[200:, 320:], photo("rocket")], scenes.FEATURES)
    chances = scenes.same_scene(np.array([10.0, 14, 6]), described, models.bundle)
    assert chances[0, 1] > 0.5 > chances[0, 2]
