"""Files that break thumbnailers: generated ones with a known right value, and real ones where the corpus is present."""

import numpy as np
import pytest

import heroframe
from benchmarks.movies import write_movie
from heroframe.errors import Reason
from tests.clips import number_of, numbered, photos, picked, reading, reason_of
from tests.tools import ffmpeg


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_movie(tmp_path_factory.mktemp("clip") / "clip.mp4", numbered(96), g="24", sc_threshold="0")


@pytest.mark.parametrize(
    ("name", "before", "after", "first"),
    [
        ("offset.ts", "", "-c copy -output_ts_offset 224", 0),
        ("rollover.ts", "", "-c copy -output_ts_offset 95440.5", 0),
        ("starts-late.mp4", "", "-c copy -output_ts_offset 10", 0),
        ("edit-list.mp4", "-ss 0.5", "-c copy", 12),
        ("fragments.mp4", "", "-c copy -movflags frag_keyframe+empty_moov", 0),
        ("no-duration.mkv", "", "-c copy -live 1", 0),
        ("ten-bit.webm", "", "-pix_fmt yuv420p10le -deadline realtime", 0),
        ("av1.mkv", "", "-c:v libaom-av1 -cpu-used 8 -usage realtime -g 24", 0),
        ("jpeg2000.mxf", "", "-c:v jpeg2000", 0),
        ("sound-first.mkv", "-f lavfi -t 4 -i sine", "-map 0 -map 1 -c:v copy", 0),
        ("small-first.mkv", "-f lavfi -t 4 -i color=s=32x32", "-map 0 -map 1 -c:v:1 copy", 0),
        ("cover-first.mkv", "-f lavfi -t 0.04 -i color=s=640x640", "-map 0 -map 1 -c:v:0 mjpeg -c:v:1 copy", 0),
        ("50% 映画: 1.mp4", "", "-c copy -metadata title=caf\udce9", 0),
    ],
)
def test_times_count_from_the_films_first_frame(clip, tmp_path, name, before, after, first):
    ffmpeg(*before.split(), "-i", clip, *after.split(), tmp_path / name)
    with reading(tmp_path / name) as reader:
        assert reader.track.movie.duration_seconds == pytest.approx((96 - first) / 24, abs=0.05)
        assert [number_of(reader.shown_at(n / 24).full()) - first for n in (70, 0, 30, 83)] == [70, 0, 30, 83]


def test_a_picture_that_changes_size_is_delivered_at_its_own(tmp_path):
    small = write_movie(tmp_path / "a.ts", photos("coffee", frames=48)).read_bytes()
    large = write_movie(
        tmp_path / "b.ts", (np.repeat(np.repeat(p, 2, 0), 2, 1) for p in photos("astronaut", frames=48))
    )
    (tmp_path / "both.ts").write_bytes(small + large.read_bytes())
    assert sorted(image.shape[:2] for image in picked(tmp_path / "both.ts")[1]) == [(180, 320), (360, 640)]


def test_bars_that_change_are_cut_off_each_shot(tmp_path):
    boxed = (np.pad(picture[30:-30], ((30, 30), (0, 0), (0, 0))) for picture in photos("coffee", "chelsea"))
    pillared = (np.pad(picture[:, 40:-40], ((0, 0), (40, 40), (0, 0))) for picture in photos("astronaut"))
    _, images = picked(write_movie(tmp_path / "a.mp4", [*boxed, *photos("motorcycle"), *pillared]))
    assert sorted(image.shape[:2] for image in images) == [(120, 320), (120, 320), (180, 240), (180, 320)]


@pytest.mark.parametrize(
    ("name", "size", "seconds", "hdr"),
    [
        ("rotated90_phone_4k60.mp4", (2160, 3840), 0.3, False),
        ("anamorphic_start10s.mp4", (1137, 640), 4, False),
        ("interlaced_anamorphic_xdcam.mov", (1888, 1062), 1, False),
        ("hdr10_hevc.mp4", (1920, 1080), 1, True),
        ("hlg_hevc_audio_first.mp4", (1920, 1080), 0.3, True),
        ("imf_j2k_4k_pq.mxf", (3840, 2160), 1, True),
        ("av1.mp4", (1080, 720), 1, False),
        ("vp9_10bit.webm", (426, 240), 3, False),
        ("prores.mov", (320, 240), 1, False),
        ("editlist_1fps_444.mp4", (704, 576), 12, False),
        ("open_gop_hevc_start224s.ts", (4096, 1744), 1.9, False),
        ("resolution_change.ts", (320, 184), 30, False),
        ("cover_track_first.mkv", (480, 204), 15.2, False),
        ("hls_dash_cmaf/playlist.m3u8", (640, 360), 3, False),
        ("hls_dash_cmaf/manifest.mpd", (640, 360), 3, False),
        ("hls_ts_pts_rollover", (640, 360), 20, False),
        ("dash", (512, 288), 20, False),
    ],
)
def test_a_real_file_gives_undamaged_frames(corpus, tmp_path, name, size, seconds, hdr):
    result = heroframe.pick(corpus / "awkward-media" / name, 2, output=tmp_path, effort="fast")
    assert ((result.movie.width, result.movie.height), result.movie.hdr) == (size, hdr)
    assert result.movie.duration_seconds == pytest.approx(seconds, abs=0.1)
    assert result.frames
    assert not [warning for warning in result.warnings if "damaged" in warning or "cut short" in warning]


def test_real_encrypted_hls_is_refused(corpus, tmp_path):
    assert reason_of(heroframe.pick, corpus / "awkward-media/drm_hls_sample_aes", output=tmp_path) is Reason.ENCRYPTED


def test_a_band_of_pure_red_is_no_bar(tmp_path):
    banded = (np.pad(picture, ((0, 0), (0, 40), (0, 0))) for picture in photos("coffee", "astronaut"))
    red = np.zeros((180, 360, 3), np.uint8)
    red[:, 320:, 0] = 220
    _, images = picked(write_movie(tmp_path / "a.mp4", (picture + red for picture in banded)))
    assert [image.shape[1] for image in images] == [360, 360]
