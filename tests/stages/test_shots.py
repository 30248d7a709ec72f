import json

import numpy as np
import pytest

import heroframe
from benchmarks.movies import shot, write_movie
from tests.clips import picked, run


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
