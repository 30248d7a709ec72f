import json

import cv2
import numpy as np
import pytest

import heroframe
from benchmarks.movies import PHOTOS, lettered, shot, write_movie
from heroframe.local import load_models
from heroframe.media.source import FileSource
from heroframe.options import pick_options
from heroframe.stages.boundaries import whole_shots
from heroframe.stages.plan import plan
from heroframe.stages.survey import survey
from tests.clips import SIZE, picked, run
from tests.tools import ffmpeg


def test_every_shot_is_ranked_with_its_exact_range_and_its_middle_frame(movie, tmp_path):
    frames = json.loads(run("shots", movie, "--json", "-o", tmp_path).stdout)["frames"]
    assert [frame["score"] for frame in frames] == sorted((frame["score"] for frame in frames), reverse=True)
    ranges = sorted((frame["shot"]["start_seconds"], frame["shot"]["end_seconds"]) for frame in frames)
    assert np.array(ranges) == pytest.approx(1.5 * (np.arange(9)[:, None] + [0, 1]), abs=0.1)
    assert all(abs(frame["time_seconds"] - sum(frame["shot"].values()) / 2) < 0.04 for frame in frames)
    assert [bool(frame["flags"]) for frame in frames[-2:]] == [True, True], "the title and the credits"


def test_a_count_and_a_window_hold(movie, tmp_path):
    frames = heroframe.shots(movie, 2, start=3, end=7.5, output=tmp_path).frames
    assert [3 <= frame.shot.start_seconds < frame.shot.end_seconds <= 7.5 for frame in frames] == [True, True]


def test_the_heat_map_is_hottest_on_the_face(tmp_path):
    result, _ = picked(write_movie(tmp_path / "a.mp4", shot("astronaut", 3, (384, 216))), explain=True)
    heat = result.frames[0].heat_map
    row, column = divmod(int(np.argmax(heat.drops)), heat.columns)
    assert (row in (1, 2), column in (2, 3)) == (True, True)
    assert 'class="heat"' in (tmp_path / "out/a/report.html").read_text()


def starts_of(movie, folder):
    return sorted(frame.shot.start_seconds for frame in heroframe.shots(movie, output=folder).frames)


@pytest.mark.parametrize("rate", [24, 60])
def test_two_shots_meet_in_the_middle_of_a_dissolve_or_a_wipe(tmp_path, rate):
    joins = ("fade", "wipeleft", "circleopen", "dissolve", "radial", "fade")
    takes = [write_movie(tmp_path / f"{name}.mp4", shot(name, 3 * rate, SIZE), rate=rate) for name in PHOTOS]
    chain = (
        f"[{f'j{n}' if n else 0}][{n + 1}]xfade={join}:0.75:{2.25 * (n + 1)}[j{n + 1}]" for n, join in enumerate(joins)
    )
    inputs = (word for take in takes for word in ("-i", take))
    ffmpeg(*inputs, "-filter_complex", ";".join(chain), "-map", "[j6]", "-pix_fmt", "yuv420p", tmp_path / "a.mp4")
    assert starts_of(tmp_path / "a.mp4", tmp_path) == pytest.approx([0, *(2.25 * np.arange(1, 7) + 0.375)], abs=0.25)


def test_a_flash_a_fast_pan_and_a_change_of_light_part_no_shot(tmp_path):
    wide = next(shot("motorcycle", 1, (1280, 720)))
    lefts = np.cumsum(np.repeat([0, 30, 0], [40, 30, 60]))
    lights = np.interp(range(130), [19, 20, 21, 22, 80, 125], [1, 4, 4, 1, 1, 0.5])
    frames = (
        cv2.convertScaleAbs(wide[300:480, left : left + 320], alpha=light)
        for left, light in zip(lefts, lights, strict=True)
    )
    assert starts_of(write_movie(tmp_path / "a.mp4", frames), tmp_path) == [0]


def test_each_slide_of_a_talk_is_a_shot(tmp_path):
    blank = np.full((360, 640, 3), 235, np.uint8)
    blank[:60] = (20, 60, 120)
    lines = ("Where we are", "What we found last year", "Costs by region", "The plan", "Questions")
    slides = (lettered(lettered(blank, f"Part {n}", 0.08, 0.08), line, 0.06, 0.4) for n, line in enumerate(lines))
    movie = write_movie(tmp_path / "a.mp4", (slide for slide in slides for _ in range(30)), rate=10)
    assert starts_of(movie, tmp_path) == pytest.approx([0, 3, 6, 9, 12])


def test_cuts_are_exact_wherever_chunks_meet(tmp_path):
    lengths = np.random.default_rng(0).integers(8, 60, 70)
    stills = [next(shot(name, 1, (128, 72))) for name in PHOTOS]
    frames = (stills[n % len(stills)] for n, length in enumerate(lengths) for _ in range(length))
    movie = write_movie(tmp_path / "a.mp4", frames)
    planned = plan(source := FileSource(movie), pick_options(None, task="shots", skip=[(50, 51)]))
    models = load_models("cpu")
    surveys = [survey(source, planned, index, models) for index in range(len(planned.chunks))]
    assert len(surveys) > 2
    assert [round(24 * t) for one in surveys for t in one.signs.times] == [*range(1200), *range(1224, lengths.sum())]
    found = {round(24 * one.range.start_seconds) for one in whole_shots(planned, surveys, models.bundle.tuning)}
    assert found ^ {0, *np.cumsum(lengths)[:-1]} <= set(range(1195, 1230))
