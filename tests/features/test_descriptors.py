from importlib.resources import files

import cv2
import numpy as np
import pytest

from benchmarks.movies import lettered, photo
from heroframe.features import DESCRIPTORS
from heroframe.features.shot import SHOT_DESCRIPTORS, face_tracks, mfcc, motion
from heroframe.features.tone import Tone
from heroframe.learning.examples import Example
from heroframe.learning.vocabularies import with_vocabularies
from heroframe.media.clips import Clip
from heroframe.media.shots import Glimpse
from heroframe.models import LocalModels, describe_shot
from heroframe.runtime.backbones import Backbones
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.device import CPU

PICTURES = [
    photo("coffee")[:288, :512],
    photo("astronaut")[25:215, 135:315],
    np.zeros((90, 160, 3), np.uint8),
    np.full((1, 1, 3), 255, np.uint8),
]


@pytest.fixture(scope="module")
def models():
    """With the vocabularies that some descriptors need."""
    networks, examples = Backbones(CPU), [Example(None, picture, 0) for picture in PICTURES]
    return LocalModels(with_vocabularies(Bundle.load(), DESCRIPTORS, examples, networks), CPU, networks)


def seen(models, name, picture):
    """A grey picture is taken as RGB."""
    picture = np.uint8(picture)
    return models.describe([np.dstack([picture] * 3) if picture.ndim == 2 else picture], [name])[0][name]


def stripes(period, side=192):
    """Upright ones."""
    return np.tile(np.arange(side) // (period // 2) % 2 * 255, (side, 1))


def clip_of(pictures, sound=()):
    greys = [cv2.cvtColor(cv2.resize(p, (96, 54), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY) for p in pictures]
    return Clip(pictures, [Glimpse(n / 24, grey, grey, False) for n, grey in enumerate(greys)], lambda: np.array(sound))


def tone_of(hertz):
    return 0.3 * np.sin(2 * np.pi * hertz * np.arange(16000) / 16000)


@pytest.mark.parametrize("name", [*DESCRIPTORS, *SHOT_DESCRIPTORS, "pooled:hsv"])
def test_every_descriptor_is_finite_repeatable_and_of_one_shape(models, name):
    clips = [
        clip_of([p, np.roll(p, 5 * n, axis=1)][: 1 + (n < 3)], tone_of(440)[: 9000 * n]) for n, p in enumerate(PICTURES)
    ]
    values = [describe_shot(clip.pictures[0], lambda c=clip: c, [name], models)[name] for clip in [*clips, clips[0]]]
    assert len({value.shape for value in values}) == 1
    assert np.isfinite(values).all()
    assert np.array_equal(values[0], values[-1])
    assert not np.array_equal(values[0], values[1])


def test_tone_of_half_black_and_half_white(models):
    picture = np.repeat(np.uint8([0, 255]), 32 * 64 * 3).reshape(64, 64, 3)
    assert Tone(*models.describe([picture], ["tone"])[0]["tone"]) == pytest.approx((0.5, 0.5, 0, 1, 0.5, 0.5))


def test_a_face_is_found_where_it_is(models):
    """Int8 rounding moves a box, differently on each processor, so this takes the median of several roundings."""
    copies = [photo("astronaut").copy() for _ in range(9)]
    for number, copy in enumerate(copies):
        copy[0, : 8 * number] ^= 7
    *portraits, cup = (features["faces"] for features in models.describe([*copies, photo("coffee")], ["faces"]))
    portrait = np.median(portraits, axis=0)
    assert portrait[0] == pytest.approx([1, 0.35, 0.13, 0.53, 0.34], abs=0.06)
    assert cup[:, 0].max() < portrait[0, 0]


def test_text_is_found_where_it_is(models):
    chance = models.describe([lettered(PICTURES[0], "Meet me at the station", 0.08, 0.83)], ["text"])[0]["text"]
    assert chance[7, 6:10].mean() > 0.5 > chance[:5].max()


def test_pure_red_is_one_hsv_bin_and_has_no_spread(models):
    red = np.full((50, 50, 3), (255, 0, 0))
    assert seen(models, "hsv", red)[15] == 1
    assert seen(models, "colour_moments", red).reshape(25, 9)[0] == pytest.approx(
        [0.532, 0.801, 0.672, *[0] * 6], abs=0.005
    )
    assert seen(models, "aesthetics", red)[:6] == pytest.approx([0, 1, 1] * 2)


def test_upright_stripes_have_upright_edges(models):
    assert seen(models, "hog", stripes(16)).reshape(-1, 9).mean(axis=0).argmax() == 0
    assert seen(models, "edge_histogram", stripes(2, 64)).reshape(16, 5).mean(axis=0).tolist() == [1, 0, 0, 0, 0]
    assert seen(models, "wavelet", stripes(2)).reshape(9, 9).mean(axis=1) == pytest.approx([0] * 7 + [1, 0], abs=1e-6)
    energies = [
        seen(models, "gist", picture).reshape(4, 8, 16).mean(axis=2) for picture in (stripes(18), stripes(18).T)
    ]
    assert [np.unravel_index(energy.argmax(), energy.shape) for energy in energies] == [(1, 0), (1, 4)]


def test_a_flat_picture_has_one_pattern_and_one_word(models):
    flat = np.zeros((90, 160))
    assert seen(models, "lbp", flat)[8] == 1
    assert sorted(seen(models, "sift", flat))[-6:] == [0, *[0.125] * 4, 0.5]


def test_saliency_is_where_the_odd_thing_is(models):
    picture = np.full((64, 64), 40)
    picture[20:26, 52:58] = 250
    assert seen(models, "saliency_moments", picture)[:16].argmax() == 7


def test_blur_makes_neighbours_follow_each_other(models):
    noise = np.random.default_rng(0).integers(0, 256, (128, 128)).astype(np.uint8)
    assert seen(models, "naturalness", noise)[6] < 0 < 0.5 < seen(models, "naturalness", cv2.blur(noise, (7, 7)) * 4)[1]


def test_a_cat_is_a_cat(models):
    assert seen(models, "classes", photo("chelsea"))[281:286].sum() > 0.8, "ImageNet's five domestic cats"
    concepts = files("heroframe.learning").joinpath("concepts.txt").read_text().splitlines()
    assert concepts[seen(models, "concepts", photo("chelsea")).argmax()] == "a pet"


def test_a_pan_moves_one_way_at_one_speed():
    panning = clip_of([np.roll(PICTURES[0], 5 * step, axis=1) for step in range(4)])
    assert motion.describe(panning.glimpses)[9] > 0.8, "to the right, at 0.23 widths a second"
    assert motion.describe(clip_of([PICTURES[0]] * 3).glimpses)[0] > 0.99


def test_a_steady_tone_has_no_deltas_and_its_pitch_tilts_the_spectrum():
    low, high = mfcc.describe(tone_of(250)), mfcc.describe(tone_of(6000))
    assert low.shape == (78,)
    assert np.abs(low[13:39]).max() < 0.1
    assert low[1] > 0 > high[1]


def test_a_face_that_moves_is_one_track():
    along = [np.array([[1, x, 0.4, x + 0.2, 0.6], [x > 0.45, 0.9, 0, 1, 0.1]]) for x in (0.3, 0.4, 0.5)]
    assert face_tracks.describe(along) == pytest.approx([2, 1, 0.04, 0.2 / 3, 0.2])
