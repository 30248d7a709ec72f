from fractions import Fraction
from itertools import accumulate, cycle, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.movies import write_movie
from heroframe.errors import HeroframeError
from tests.clips import number_of, numbered, photos, reading

FRAMES = 90
OPEN_GOP = {"x264-params": "open-gop=1:bframes=3:b-adapt=0"}
KINDS = [
    ("mp4", "libx264", {}),
    ("mp4", "libx264", OPEN_GOP),
    ("mkv", "libx264", OPEN_GOP),
    ("ts", "libx264", OPEN_GOP),
    ("avi", "libx264", {}),
    ("h264", "libx264", OPEN_GOP),
    ("flv", "libx264", {}),
    ("mp4", "libx265", {"x265-params": "log-level=none"}),
    ("ts", "libx265", {"x265-params": "log-level=none"}),
    ("webm", "libvpx-vp9", {"deadline": "realtime", "cpu-used": "8"}),
    ("mpg", "mpeg2video", {"bf": "2"}),
    ("mxf", "mpeg2video", {"bf": "2"}),
    ("avi", "mpeg4", {"bf": "2"}),
    ("mov", "prores", {"pixels": "yuv422p10le"}),
]


@pytest.mark.parametrize(("suffix", "codec", "options"), KINDS)
@settings(max_examples=5)
@given(
    gop=st.sampled_from([1, 7, 24, 250]),
    rate=st.sampled_from([Fraction(24000, 1001), Fraction(25), Fraction(30000, 1001), Fraction(60)]),
    wanted=st.lists(st.integers(0, FRAMES - 1), min_size=8, max_size=8),
)
def test_every_time_gives_back_exactly_its_frame(tmp_path_factory, suffix, codec, options, gop, rate, wanted):
    path = tmp_path_factory.mktemp("clip") / f"clip.{suffix}"
    write_movie(path, numbered(FRAMES), rate=rate, codec=codec, g=str(gop), **options)
    with reading(path) as reader:
        frames = [(frame.time_seconds, number_of(frame.picture())) for frame in reader.frames(0, 99)]
        assert [number for _, number in frames] == list(range(FRAMES))
        assert [time for time, _ in frames] == pytest.approx([float(n / rate) for n in range(FRAMES)], abs=0.002)
        assert reader.track.movie.duration_seconds == pytest.approx(FRAMES / rate, abs=0.1)
        for number in wanted:
            frame = reader.shown_at(frames[number][0])
            assert (frame.time_seconds, number_of(frame.full())) == frames[number]
        for time in list(reader.track.keyframes)[::3]:
            frame = reader.keyframe(time)
            assert frame is None or (frame.time_seconds, number_of(frame.picture())) in frames
        assert {(f.time_seconds, number_of(f.picture())) for f in reader.frames(0.4, 1.2, coarse=True)} <= set(frames)
        assert not reader.damaged


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_variable_rate_times_come_from_timestamps(tmp_path, suffix):
    times = list(accumulate(islice(cycle([0.04, 0.02, 0.5, 0.1]), 39), initial=0))
    with reading(write_movie(tmp_path / f"clip.{suffix}", numbered(40), times=times, g="9")) as reader:
        for number in (31, 0, 17, 39, 2):
            assert number_of(reader.shown_at(times[number] + 0.005).picture()) == number
            assert reader.shown_at(times[number]).time_seconds == pytest.approx(times[number])


def test_joined_recordings_play_one_after_the_other(tmp_path):
    part = write_movie(tmp_path / "part.ts", numbered(120), g="12").read_bytes()
    (tmp_path / "joined.ts").write_bytes(part * 2)
    with reading(tmp_path / "joined.ts") as reader:
        assert reader.track.movie.duration_seconds == pytest.approx(10, abs=0.1)
        assert number_of(reader.shown_at(7.5).picture()) == 60


def test_damage_is_reported_and_never_delivered(tmp_path):
    path = write_movie(tmp_path / "clip.mp4", photos("astronaut", "coffee", "chelsea"), g="12", movflags="faststart")
    with reading(path) as reader:
        sound = {frame.time_seconds: frame.picture().tobytes() for frame in reader.frames(0, 9)}
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 4000] = bytes(range(250)) * 16
    path.write_bytes(data)
    with reading(path) as reader:
        left = {frame.time_seconds: frame.picture().tobytes() for frame in reader.frames(0, 9)}
        assert 36 < len(left) < len(sound)
        assert left.items() <= sound.items()
        with pytest.raises(HeroframeError, match="damaged"):
            reader.shown_at(reader.damaged[0].start_seconds + 0.1)
