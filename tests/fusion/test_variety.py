import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from heroframe.arrays import unit
from heroframe.fusion.variety import DUPLICATE, choose


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 12))
def test_the_best_comes_first_and_no_two_are_alike(seed, size, count):
    random = np.random.default_rng(seed)
    merits, embeddings = random.random(size), unit(random.normal(size=(size, 3)))
    chosen = choose(merits, [{"dino": row} for row in embeddings], random.random(size), count)
    assert chosen[0] == merits.argmax()
    assert (np.triu(embeddings[chosen] @ embeddings[chosen].T, 1) < DUPLICATE).all()
    assert len(chosen) == count or ((embeddings @ embeddings[chosen].T).max(axis=1) >= DUPLICATE).all()


def test_of_equal_frames_the_furthest_in_time_is_taken():
    assert choose(np.array([1, 0.9, 0.9]), [{"dino": row} for row in np.eye(3)], np.array([0, 0.01, 0.9]), 2) == [0, 2]


def test_another_character_beats_a_second_frame_of_the_same_one():
    described = [{"dino": look, "character": who} for look, who in zip(np.eye(3), np.eye(2)[[0, 0, 1]], strict=True)]
    assert choose(np.array([1, 0.92, 0.9]), described, np.array([0, 0.5, 1]), 2) == [0, 2]
