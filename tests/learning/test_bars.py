import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from heroframe.learning.bars import bar_for


@given(st.integers(0, 10**6), st.integers(1, 300), st.floats(0, 1))
def test_what_passes_a_bar_is_nearly_all_true(seed, size, noise):
    random = np.random.default_rng(seed)
    scores = random.random(size).round(2)
    true = scores + random.normal(0, noise, size) > 0.5
    assert (bar := bar_for(scores, true)) is None or true[scores >= bar].mean() >= 0.95


def test_a_score_that_tells_nothing_gets_no_bar_and_one_that_tells_all_gets_the_lowest():
    scores = np.arange(100.0)
    assert (bar_for(scores, scores % 2 == 0), bar_for(scores, scores >= 40)) == (None, 40)
