import numpy as np
import pytest

from benchmarks.movies import lettered, photo
from heroframe.features import DESCRIPTORS
from heroframe.features.tone import Tone

PICTURES = [
    photo("coffee")[:288, :512],
    photo("astronaut")[:, :300],
    np.zeros((90, 160, 3), np.uint8),
    np.full((1, 1, 3), 255, np.uint8),
]


@pytest.mark.parametrize("name", DESCRIPTORS)
def test_every_descriptor_is_finite_repeatable_and_of_one_shape(models, name):
    values = [features[name] for features in models.describe([*PICTURES, PICTURES[0]], [name])]
    assert len({value.shape for value in values}) == 1
    assert np.isfinite(values).all()
    assert np.array_equal(values[0], values[-1])
    assert not np.array_equal(values[0], values[1])


def test_tone_of_half_black_and_half_white(models):
    picture = np.repeat(np.uint8([0, 255]), 32 * 64 * 3).reshape(64, 64, 3)
    assert Tone(*models.describe([picture], ["tone"])[0]["tone"]) == pytest.approx((0.5, 0.5, 0, 1, 0.5, 0.5))


def test_a_face_is_found_where_it_is(models):
    portrait, cup = (
        features["faces"] for features in models.describe([photo("astronaut"), photo("coffee")], ["faces"])
    )
    assert portrait[0] == pytest.approx([1, 0.35, 0.13, 0.53, 0.34], abs=0.06)
    assert cup[:, 0].max() < portrait[0, 0]


def test_text_is_found_where_it_is(models):
    chance = models.describe([lettered(PICTURES[0], "Meet me at the station", 0.08, 0.83)], ["text"])[0]["text"]
    assert chance[7, 6:10].mean() > 0.5 > chance[:5].max()
