import pytest
from hypothesis import given
from hypothesis import strategies as st

from heroframe.errors import HeroframeError
from heroframe.media.timecodes import time_named, timecode_at
from heroframe.v1.result_pb2 import Movie

NTSC = 30000 / 1001


@pytest.mark.parametrize(
    ("rate", "start", "number", "expected"),
    [
        (24, "", 0, "00:00:00:00"),
        (25, "10:00:00:00", 25 * 61 + 3, "10:01:01:03"),
        (24000 / 1001, "", 24 * 3600, "01:00:00:00"),
        (NTSC, "", 1800, "00:01:00;02"),
        (NTSC, "01:00:00;00", 17982, "01:10:00;00"),
        (NTSC, "01:00:00:00", 1800, "01:01:00:00"),
        (2 * NTSC, "", 3600, "00:01:00;04"),
        (1, "nonsense", 61, "00:01:01:00"),
        (120, "", 239, "00:00:01:119"),
    ],
)
def test_timecode_honours_drop_frame_and_the_start(rate, start, number, expected):
    assert timecode_at(Movie(frame_rate=rate, start_timecode=start), number / rate) == expected


@given(
    st.sampled_from([24000 / 1001, 24, 25, 30000 / 1001, 50, 60000 / 1001]),
    st.sampled_from(["", "01:00:00:00", "09:59:58;10", "23:59:50:00"]),
    st.integers(0, 100_000),
)
def test_a_timecode_names_the_frame_that_it_was_given_to(rate, start, number):
    movie = Movie(frame_rate=rate, start_timecode=start, duration_seconds=5000)
    assert int(time_named(movie, timecode_at(movie, number / rate), "at") * rate) == number


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01:00:00:30", "no timecode"),
        ("01:01:00;00", "no timecode"),
        ("00:00:05;00", "01:00:00;00 to"),
        ("100", "outside"),
    ],
)
def test_a_time_that_names_no_frame_is_refused(text, cause):
    with pytest.raises(HeroframeError, match=cause):
        time_named(Movie(frame_rate=30000 / 1001, start_timecode="01:00:00;00", duration_seconds=100), text, "at")
