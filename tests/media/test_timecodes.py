import pytest

from heroframe.media.timecodes import timecode_at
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
