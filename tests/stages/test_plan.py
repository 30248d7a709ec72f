from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.movies import write_movie
from heroframe.errors import HeroframeError
from heroframe.media.source import FileSource
from heroframe.options import pick_options
from heroframe.stages.plan import plan
from tests.clips import numbered


@pytest.fixture(scope="module")
def hour(tmp_path_factory):
    return FileSource(write_movie(tmp_path_factory.mktemp("hour") / "a.mp4", numbered(3600), rate=1, g="5"))


@pytest.mark.parametrize(
    ("choices", "window"),
    [
        ({}, (0, 2880)),
        ({"end": "100%"}, (0, 3600)),
        ({"start": "90%"}, (3240, 3600)),
        ({"start": 60, "end": "2:00:00"}, (60, 3600)),
    ],
)
def test_a_long_film_keeps_its_last_fifth_unless_asked(hour, choices, window):
    planned = plan(hour, pick_options(10, **choices))
    assert (planned.window.start_seconds, planned.window.end_seconds) == window


@given(st.lists(st.tuples(st.integers(0, 3000), st.integers(1, 500)), max_size=4))
def test_chunks_and_skips_tile_the_window(hour, skips):
    planned = plan(hour, pick_options(10, skip=[(start, start + length) for start, length in skips]))
    parts = sorted([*planned.skipped, *(chunk.range for chunk in planned.chunks)], key=lambda part: part.start_seconds)
    assert (parts[0].start_seconds, parts[-1].end_seconds) == (0, 2880)
    assert all(a.end_seconds == b.start_seconds for a, b in pairwise(parts))


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"start": "2:00:00"}, "not before the end"),
        ({"skip": ["0-100%"]}, "whole window"),
        ({"skip": ["9-3"]}, "must end after"),
    ],
)
def test_an_empty_window_is_refused(hour, choices, cause):
    with pytest.raises(HeroframeError, match=cause):
        plan(hour, pick_options(10, **choices))
