from itertools import chain, combinations

import cv2
import numpy as np
import pytest

from benchmarks.movies import PHOTOS, card, lettered, shot, write_movie
from tests.clips import SIZE, photos, picked, reading


def shots_of(result, seconds=1):
    return sorted(int(frame.time_seconds / seconds + 1e-6) for frame in result.frames)


@pytest.fixture(scope="module")
def outcome(movie):
    return picked(movie)


def test_each_shot_is_picked_once_and_no_card_or_fade(outcome):
    result, _ = outcome
    assert shots_of(result, 1.5) == [1, 2, 3, 4, 5, 6, 7]
    assert min(frame.time_seconds for frame in result.frames) >= 2
    assert "only 7 of the 10" in result.warnings[0]


def test_frames_come_best_first_with_their_shots(outcome):
    frames = outcome[0].frames
    assert [frame.rank for frame in frames] == list(range(1, 8))
    assert [frame.score for frame in frames] == sorted((frame.score for frame in frames), reverse=True)
    assert int(frames[0].time_seconds / 1.5) in (2, 6), "a person comes first"
    for frame in frames:
        start = 1.5 * int(frame.time_seconds / 1.5)
        assert (frame.shot.start_seconds, frame.shot.end_seconds) == pytest.approx((start, start + 1.5), abs=0.3)
        assert len(frame.system_scores) >= 8
        assert frame.reasons


def test_each_image_is_the_frame_at_its_time(movie, outcome):
    with reading(movie) as reader:
        for frame, image in zip(outcome[0].frames, outcome[1], strict=True):
            misses = [
                np.abs(reader.shown_at(frame.time_seconds + step / 24).full() - image.astype(int)).mean()
                for step in (-2, 0, 2)
            ]
            assert np.argmin(misses) == 1


def test_picks_do_not_depend_on_the_number_of_cores(movie, outcome, monkeypatch):
    for module in ("heroframe.parallel", "heroframe.pipeline"):
        monkeypatch.setattr(f"{module}.cores", lambda: 16)
    assert picked(movie)[0] == outcome[0]


def test_the_window_and_skips_hold(movie):
    result, _ = picked(movie, start=3.1, end="0:09", skip=["4.5-6"], effort="fast")
    assert shots_of(result, 1.5) == [2, 4, 5]
    assert min(frame.time_seconds for frame in result.frames) >= 3.1


def test_cuts_are_found_from_keyframes_alone(tmp_path):
    path = write_movie(
        tmp_path / "a.mp4", photos("astronaut", "coffee", "chelsea", frames=250), rate=5, g="9", sc_threshold="0"
    )
    result, _ = picked(path)
    assert shots_of(result, 50) == [0, 1, 2]
    for frame in result.frames:
        start = 50 * int(frame.time_seconds / 50)
        assert (frame.shot.start_seconds, frame.shot.end_seconds) == pytest.approx((start, start + 50), abs=0.7)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda picture: cv2.GaussianBlur(picture, (0, 0), 4),
        lambda picture: picture // 14,
        lambda picture: 255 - (255 - picture) // 9,
        lambda picture: lettered(picture, "THE LONG NIGHT"),
        lambda picture: lettered(picture, "I never said that I would stay.", 0.07, 0.9),
    ],
    ids=["blurred", "black", "blown out", "title", "subtitle"],
)
def test_a_spoiled_shot_is_never_picked(tmp_path, spoil):
    pictures = chain(photos("coffee"), map(spoil, photos("astronaut")), photos("motorcycle", "chelsea"))
    assert shots_of(picked(write_movie(tmp_path / "a.mp4", pictures))[0]) == [0, 2, 3]


def test_a_dissolve_is_never_picked(tmp_path):
    pairs = zip(shot("astronaut", 72, SIZE), shot("camera", 72, SIZE), strict=True)
    shares = np.clip(np.arange(72) / 36 - 0.5, 0, 1)
    mixed = (cv2.addWeighted(a, 1 - share, b, share, 0) for (a, b), share in zip(pairs, shares, strict=True))
    result, _ = picked(write_movie(tmp_path / "a.mp4", mixed))
    assert sorted(round(shares[round(frame.time_seconds * 24)], 1) for frame in result.frames) == [0, 1]


@pytest.mark.parametrize(
    "style",
    [lambda picture: picture // 4, lambda picture: lettered(picture, "PREVIEW COPY 0042", 0.07, 0.1)],
    ids=["dark", "watermarked"],
)
def test_a_film_is_judged_against_itself(tmp_path, style):
    result, _ = picked(
        write_movie(tmp_path / "a.mp4", map(style, photos("coffee", "astronaut", "motorcycle", "camera")))
    )
    assert shots_of(result) == [0, 1, 2, 3]


def test_bars_are_cut_off(tmp_path):
    boxed = (np.pad(picture, ((30, 30), (0, 0), (0, 0))) for picture in photos("coffee", "astronaut"))
    result, images = picked(write_movie(tmp_path / "a.mp4", boxed))
    assert [image.shape[:2] for image in images] == [(180, 320)] * 2
    assert (result.movie.height, result.frames[0].images[0].height) == (240, 180)


def test_one_frame_is_a_movie(tmp_path):
    assert shots_of(picked(write_movie(tmp_path / "a.mp4", photos("coffee", frames=1)))[0]) == [0]


@pytest.mark.parametrize("text", ["", "Directed by\nNobody"])
def test_with_nothing_usable_the_least_bad_frame_is_flagged(tmp_path, text):
    result, _ = picked(write_movie(tmp_path / "a.mp4", card(text, 48, SIZE)))
    assert [bool(frame.flags) for frame in result.frames] == [True]
    assert "no usable frame" in result.warnings[0]


@pytest.mark.parametrize("name", ["sintel-trailer.mp4", "steel-teaser.mp4"])
def test_a_real_trailer_gives_ten_sound_distinct_shots(corpus, tmp_path, name):
    (tmp_path / name).symlink_to(corpus / "films" / name)
    frames = picked(tmp_path / name)[0].frames
    assert [list(frame.flags) for frame in frames] == [[]] * 10
    assert not any(a.shot.start_seconds <= b.time_seconds < a.shot.end_seconds for a, b in combinations(frames, 2))


def test_a_one_word_subtitle_is_seen_beside_a_running_timecode(tmp_path):
    spoken = (lettered(picture, "Wait.", 0.07, 0.78) for picture in photos("astronaut"))
    pictures = chain(photos("coffee"), spoken, photos("motorcycle", "chelsea", "camera"))
    timed = (lettered(p, f"10:04:{n // 24:02}:{n % 24:02}", 0.07, 0.93) for n, p in enumerate(pictures))
    assert shots_of(picked(write_movie(tmp_path / "a.mp4", timed))[0]) == [0, 2, 3, 4]


def test_hd_with_rare_keyframes_still_gives_every_shot(tmp_path):
    pictures = (cv2.resize(p, (1440, 810)) for p in photos("coffee", "astronaut", "chelsea", "motorcycle", frames=12))
    path = write_movie(tmp_path / "a.mp4", pictures, rate=6, g="30", sc_threshold="0", preset="ultrafast")
    assert shots_of(picked(path)[0], 2) == [0, 1, 2, 3]


def test_in_a_long_film_each_shot_is_right_to_within_a_sample(tmp_path):
    """Its keyframes are two seconds apart, and none lies on a cut."""
    lengths = dict(zip(PHOTOS, (7, 301, 18, 3, 410, 11, 191), strict=True))
    frames = chain.from_iterable([next(shot(name, 1, SIZE))] * 2 * seconds for name, seconds in lengths.items())
    result, _ = picked(
        write_movie(tmp_path / "a.mp4", chain(photos("coffee", frames=1), frames), rate=2, g="4", sc_threshold="0")
    )
    cuts = 0.5 + np.cumsum([0, *lengths.values()])
    assert len(result.frames) >= 6
    for frame in result.frames:
        place = np.searchsorted(cuts, frame.time_seconds, "right")
        assert (frame.shot.start_seconds, frame.shot.end_seconds) == pytest.approx(
            cuts[place - 1 : place + 1], abs=0.51
        )
