from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.movies import write_movie
from heroframe.media.reader import open_reader
from heroframe.media.source import FileSource
from heroframe.options import pick_options
from heroframe.stages.plan import longest_gap, plan
from heroframe.stages.sampling import Sampler
from heroframe.stages.timeline import unsampled
from tests.clips import numbered, packaged


def sampled(path, *, long=True, **choices):
    """The plan and its samples' times. `long` treats the movie as a long one, whose samples lie furthest apart."""
    source, times = FileSource(path), []
    planned = plan(source, pick_options(10, **choices))
    if long:
        planned.budget.gap_seconds, planned.budget.spacing_seconds = longest_gap(2, planned.track.movie), 1
    with open_reader(source, planned.track) as reader:
        for chunk in planned.chunks:
            sampler = Sampler(reader, planned.budget, chunk.range, lambda sample, frame: None, lambda frame: None)
            sampler.run()
            times += [sample.time_seconds for sample in sampler.samples]
    return planned, times


def longest_unseen(times, rate, start, end):
    """In frames."""
    numbers = np.rint(np.array(times) * float(rate))
    return np.diff([np.ceil(start * rate) - 1, *numbers, np.ceil(end * rate)]).max() - 1


@given(
    suffix=st.sampled_from(["mp4", "mkv", "ts"]),
    rate=st.sampled_from([Fraction(2), Fraction(24000, 1001), Fraction(25), Fraction(60)]),
    gop=st.sampled_from([1, 12, 48, 50, 61, 250, 1000]),
    start=st.integers(0, 50),
    long=st.booleans(),
)
@settings(max_examples=30)
def test_no_shot_of_two_seconds_goes_unseen(tmp_path_factory, suffix, rate, gop, start, long):
    path = tmp_path_factory.mktemp("clip") / f"a.{suffix}"
    write_movie(path, numbered(round(16 * rate)), rate=rate, g=str(gop), sc_threshold="0")
    planned, times = sampled(path, long=long, start=start / 10, end=15.3)
    assert times == sorted(set(times))
    assert longest_unseen(times, rate, start / 10, 15.3) < 2 * rate
    assert not unsampled(planned, times)


def test_a_manifest_whose_keyframes_thin_out_is_still_covered(tmp_path):
    """Its keyframes are guessed from the first segment, which here has many more than the others."""
    pictures = (
        np.roll(picture, 64 * (n // 6 % 2), 1) ^ (255 * (n // 6 % 2))
        if n < 144
        else np.full_like(picture, 90 + n // 20)
        for n, picture in enumerate(numbered(720))
    )
    movie = write_movie(tmp_path / "a.mp4", pictures, g="144", keyint_min="1")
    planned, times = sampled(packaged(movie, tmp_path / "hls/a.m3u8", "-hls_time", 6))
    assert len(planned.track.keyframes) > 15
    assert longest_unseen(times, 24, 0, 30) < 48


@pytest.mark.parametrize("gop", [24, 48])
def test_keyframes_that_are_close_enough_are_all_that_is_decoded(tmp_path, gop):
    path = write_movie(tmp_path / "a.mp4", numbered(480), g=str(gop), sc_threshold="0")
    assert sampled(path)[1] == pytest.approx(np.arange(0, 20, gop / 24))


def test_fast_may_skip_shots_and_the_gaps_say_where(tmp_path):
    path = write_movie(tmp_path / "a.mp4", numbered(1200), rate=2, g="4", sc_threshold="0")
    planned, times = sampled(path, long=False, effort="fast", skip=["100-200"])
    gaps = [(gap.start_seconds, gap.end_seconds) for gap in unsampled(planned, times)]
    assert (100, 200) in gaps
    assert sum(end - start for start, end in gaps) > 450
    assert not any(start <= time < end for time in times for start, end in gaps)
