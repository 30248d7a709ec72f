"""A larger count only adds to the end of the list."""

from itertools import chain

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.movies import PHOTOS, photo, write_movie
from heroframe import pipeline
from heroframe.media.source import FileSource
from heroframe.options import pick_options
from heroframe.progress import unwatched
from heroframe.stages.plan import plan
from tests.clips import SIZE, Remembering, part_of

SHOTS, FRAMES, RATE = 70, 4, 2


@pytest.fixture(scope="module")
def picks(tmp_path_factory, models):
    random, remembering = np.random.default_rng(0), Remembering(models)
    stills = [part_of(photo(name), random, SIZE) for name in list(PHOTOS) * (SHOTS // len(PHOTOS))]
    path = tmp_path_factory.mktemp("many") / "a.mp4"
    source = FileSource(write_movie(path, chain.from_iterable([still] * FRAMES for still in stills), rate=RATE, g="6"))

    def run(count, **choices):
        planned = plan(source, pick_options(count, **choices))
        return list(
            pipeline.run(source, planned, remembering, lambda name, file, numbered=False: name, unwatched).frames
        )

    return run


def test_a_long_list_draws_on_more_candidates_than_a_short_one_has(picks):
    assert len(picks(30, effort="fast")) > 14, "the first tier of fast has 14 candidates"


@settings(max_examples=6)
@given(
    counts=st.lists(st.integers(2, 32), min_size=2, max_size=2, unique=True).map(sorted),
    effort=st.sampled_from(["fast", "balanced"]),
    rejected=st.sets(st.integers(0, 9), max_size=5),
    pins=st.lists(st.integers(0, SHOTS * FRAMES // RATE - 1), max_size=2, unique=True),
)
def test_a_shorter_list_is_the_start_of_a_longer_one(picks, counts, effort, rejected, pins):
    usual = picks(10, effort=effort) if rejected else []
    choices = {"effort": effort, "reject": [usual[rank % len(usual)].time_seconds for rank in rejected], "pin": pins}
    shorter, longer = (picks(count, **choices) for count in counts)
    assert len(shorter) >= min(counts[0], 6)
    assert shorter == longer[: len(shorter)]
