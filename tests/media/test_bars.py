import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.movies import lettered, photo
from heroframe.media import bars

PICTURES = [photo(name)[:200, :320] // 2 + 40 for name in ("coffee", "chelsea", "astronaut")]


def measured(picture):
    green = picture[..., 1]
    return bars.measure(green[:, :: green.shape[1] // 48], green[:: green.shape[0] // 48].T)


def cropped(pictures):
    shapes = bars.agree([measured(picture) for picture in pictures])
    return [bars.crop(picture, bars.bars_of(picture, shapes)) for picture in pictures]


@given(st.integers(0, 60), st.integers(0, 90))
def test_bars_of_any_depth_are_cut_exactly(above, beside):
    padded = [np.pad(picture, ((above, above), (beside, beside), (0, 0))) for picture in PICTURES]
    for before, after in zip(PICTURES, cropped(padded), strict=True):
        assert after.shape[:2] == pytest.approx(before.shape[:2], abs=2)
        assert after.min() >= 40


def test_bars_that_change_are_cut_only_where_they_are():
    boxed = [np.pad(picture[30:-30], ((30, 30), (0, 0), (0, 0))) for picture in PICTURES]
    assert [len(picture) for picture in cropped(PICTURES + boxed)] == [200] * 3 + [140] * 3


def test_a_subtitle_in_the_bar_goes_with_it():
    boxed = [
        lettered(np.pad(picture, ((40, 40), (0, 0), (0, 0))), "Where have you been all night?", 0.06, 0.93)
        for picture in PICTURES
    ]
    assert {len(picture) for picture in cropped(boxed)} == {200}


def test_a_night_sky_is_no_bar():
    night = PICTURES[0].copy()
    night[:70] = 0
    assert len(cropped([night, *PICTURES])[0]) == 200
