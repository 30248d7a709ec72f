"""What is on the screen and is not the programme: tickers, blurred padding and line-up."""

from itertools import chain

import cv2
import numpy as np
import pytest

from benchmarks.leaders import DESIGNS, SIZE, leader
from benchmarks.movies import shot, write_movie
from heroframe.media import shots
from tests.clips import picked, reading
from tests.tools import ffmpeg

NAMES = ("coffee", "astronaut", "chelsea", "motorcycle")
NEWS = "Rain is due in the north by evening   Trains run late on the coast line   Schools open on Monday   " * 3


def programme(names=NAMES, size=SIZE):
    return chain.from_iterable(shot(name, 30, size) for name in names)


def with_line(picture, words, left, top, band=None, solid=1.0):
    picture = picture.copy()
    if band:
        picture[top : top + 26] = picture[top : top + 26] * (1 - solid) + np.multiply(band, solid)
    for ink, weight in [((0, 0, 0), 3)] * (not band) + [((0, 0, 0) if np.mean(band or 0) > 128 else (255,) * 3, 1)]:
        cv2.putText(picture, words, (left, top + 18), cv2.FONT_HERSHEY_SIMPLEX, 0.5, ink, weight, cv2.LINE_AA)
    return picture


@pytest.mark.parametrize(
    ("top", "band", "solid"),
    [(244, (150, 0, 0), 1), (228, (250, 220, 40), 1), (244, (0, 20, 90), 0.7), (0, (240, 240, 240), 1), (244, None, 1)],
)
def test_a_ticker_is_cut_off_and_costs_no_pick(tmp_path, top, band, solid):
    frames = (with_line(picture, NEWS, -5 * n, top, band, solid) for n, picture in enumerate(programme()))
    result, images = picked(write_movie(tmp_path / "a.mp4", frames))
    clear = top or 270 - 26
    assert [clear - (5 if band else 20) <= len(image) <= clear + 6 * (not band) for image in images] == [True] * 4
    assert all((frame.picture.top > 0) == (top == 0) and not frame.flags for frame in result.frames)


def test_a_ticker_may_end_at_a_pillarbox(tmp_path):
    frames = (with_line(p, NEWS, -5 * n, 244, (150, 0, 0)) for n, p in enumerate(programme(size=(360, 270))))
    movie = write_movie(tmp_path / "a.mp4", (np.pad(picture, ((0, 0), (60, 60), (0, 0))) for picture in frames))
    assert [(image.shape[1], len(image) // 10) for image in picked(movie)[1]] == [(360, 24)] * 4


def test_a_ticker_that_turns_pages_is_cut_off_where_it_runs_through_the_window(tmp_path):
    paged = (with_line(p, NEWS[n // 20 * 9 :][:45], 6, 244, (0, 0, 120)) for n, p in enumerate(programme()))
    movie = write_movie(tmp_path / "a.mp4", chain(programme(), programme(), paged), g="300", sc_threshold="0")
    assert {len(image) // 10 for image in picked(movie, start=10)[1]} == {24}


def test_subtitles_a_fixed_strap_and_a_heading_are_no_ticker(tmp_path):
    spoken = (with_line(p, NEWS[n // 30 * 9 :][:36], 90, 230) for n, p in enumerate(programme()))
    fixed = (with_line(p, NEWS[:40], 8, 244, (0, 0, 120)) for p in programme())
    headed = (with_line(p, NEWS[n // 30 * 9 :], 2, 4, (0, 0, 120)) for n, p in enumerate(programme()))
    for name, frames in (("spoken.mp4", spoken), ("fixed.mp4", fixed), ("headed.mp4", headed)):
        assert {len(image) for image in picked(write_movie(tmp_path / name, frames))[1]} == {270}


@pytest.mark.parametrize(
    ("inner", "outer", "copy"),
    [
        ((202, 360), (640, 360), "scale=640:-2,crop=640:360,gblur=sigma=14"),
        ((202, 360), (640, 360), "scale=640:360,boxblur=10,eq=brightness=-0.15"),
        ((360, 360), (640, 360), "scale=640:-2,crop=640:360,gblur=sigma=4"),
        ((480, 360), (640, 360), "scale=640:-2,crop=640:360,boxblur=12:2"),
        ((360, 202), (360, 640), "scale=-2:640,crop=360:640,gblur=sigma=14"),
    ],
)
def test_a_blurred_copy_is_cut_off(tmp_path, inner, outer, copy):
    padded = f"split[a][b];[a]{copy}[c];[c][b]overlay=(W-w)/2:(H-h)/2"
    ffmpeg("-i", write_movie(tmp_path / "phone.mp4", programme(size=inner)), "-vf", padded, tmp_path / "a.mp4")
    result, images = picked(tmp_path / "a.mp4")
    assert (result.movie.width, result.movie.height) == outer
    assert [np.isin(np.subtract(inner, image.shape[1::-1]), range(9)).all() for image in images] == [True] * 4


def test_only_the_padded_shots_lose_their_sides(tmp_path):
    def padded(picture):
        whole = cv2.GaussianBlur(cv2.resize(picture, SIZE), (0, 0), 9)
        whole[:, 164:316] = picture
        return whole

    frames = chain(programme(NAMES[2:]), map(padded, programme(NAMES[:2], (152, 270))))
    assert sorted(round(image.shape[1], -1) for image in picked(write_movie(tmp_path / "a.mp4", frames))[1]) == [
        150,
        150,
        480,
        480,
    ]


def test_no_line_up_is_a_pick(tmp_path):
    line_up = [leader(design, seed) for seed in range(3) for design in DESIGNS for _ in range(12)]
    result, _ = picked(write_movie(tmp_path / "a.mp4", chain(line_up, programme(NAMES[:2]))))
    assert [frame.time_seconds >= len(line_up) / 24 for frame in result.frames] == [True, True]


@pytest.mark.parametrize(
    ("change", "fading"),
    [
        (lambda a, b, along: a + 60 * along, False),
        (lambda a, b, along: a * (1 - 0.4 * along), False),
        (lambda a, b, along: 255 * (a / 255) ** (1.3 - 0.7 * along), False),
        (lambda a, b, along: a * (1 + 0.12 * np.sin(70 * along)), False),
        (lambda a, b, along: a * (1 - along), True),
        (lambda a, b, along: a + (b - a) * along, True),
    ],
    ids=["haze", "dusk", "iris", "flicker", "fade", "dissolve"],
)
def test_a_slow_change_of_light_is_no_fade(tmp_path, change, fading):
    a, b = (next(shot(name, 1, SIZE)).astype(float) for name in NAMES[2:])
    frames = (change(a, b, along).clip(0, 255).astype(np.uint8) for along in np.linspace(0, 1, 48))
    with reading(write_movie(tmp_path / "a.mp4", frames)) as reader:
        assert shots.is_fading([shots.Glimpse.of(frame) for frame in reader.frames(0, 2)], 1) == fading
