"""Tape, discs, scans and broadcast streams: every frame is whole, and at its own time."""

import os
import shutil
import struct

import cv2
import numpy as np
import pytest

import heroframe
from benchmarks.movies import shot, write_movie
from heroframe.errors import Reason
from heroframe.finding import movies_in
from heroframe.media.combing import is_combed
from tests.clips import number_of, numbered, photos, reading, reason_of
from tests.tools import ffmpeg


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_movie(tmp_path_factory.mktemp("clip") / "clip.mp4", numbered(200))


def assert_numbered(path, count, rate, first=0):
    with reading(path) as reader:
        movie, asked = reader.track.movie, np.random.default_rng(0).permutation(count)[:8].tolist()
        assert (movie.frame_rate, movie.duration_seconds) == pytest.approx((rate, count / rate), abs=1e-3)
        assert [number_of(reader.shown_at((n + 0.1) / rate).full()) for n in asked] == [
            (first + n) % 256 for n in asked
        ]
        assert not reader.damaged
        assert not reader.track.HasField("missing")
        return reader.track


def interleaved_avi(raw, rate):
    """An AVI of type 1, which holds the tape's frames as they are."""

    def chunk(kind, body):
        return kind + struct.pack("<I", len(body)) + body

    size = 144_000 if rate == 25 else 120_000
    frames = [raw[at : at + size] for at in range(0, len(raw), size)]
    main = struct.pack("<14I", round(1e6 / rate), 0, 0, 16, len(frames), 0, 1, size, 720, size // 250, 0, 0, 0, 0)
    stream = b"iavsdvsd" + struct.pack("<10I8x", 0, 0, 0, 1001, round(rate * 1001), 0, len(frames), size, 0, 0)
    header = chunk(b"avih", main) + chunk(b"LIST", b"strl" + chunk(b"strh", stream) + chunk(b"strf", bytes(32)))
    index = b"".join(b"00__" + struct.pack("<3I", 16, 4 + n * (size + 8), size) for n in range(len(frames)))
    movie = chunk(b"LIST", b"movi" + b"".join(chunk(b"00__", frame) for frame in frames))
    return chunk(b"RIFF", b"AVI " + chunk(b"LIST", b"hdrl" + header) + movie + chunk(b"idx1", index))


@pytest.mark.parametrize("wrapping", ["raw", "type 1", "type 2"])
@pytest.mark.parametrize(("system", "rate"), [("pal", 25), ("ntsc", 30000 / 1001)])
def test_dv_has_its_true_rate(clip, tmp_path, system, rate, wrapping):
    tape, avi = tmp_path / "a.dv", tmp_path / "a.avi"
    ffmpeg("-r", rate, "-i", clip, "-frames:v", 40, "-target", f"{system}-dv", tape)
    if wrapping == "type 1":
        avi.write_bytes(interleaved_avi(tape.read_bytes(), rate))
    else:
        ffmpeg("-i", tape, "-c", "copy", avi)
    assert_numbered(tape if wrapping == "raw" else avi, 40, rate)


def disc(folder, stream, names):
    """The stream, cut between sectors."""
    (folder / "VIDEO_TS").mkdir(parents=True)
    size = -(-len(stream) // 2048 // len(names)) * 2048
    for number, name in enumerate(names):
        (folder / "VIDEO_TS" / name).write_bytes(stream[number * size : (number + 1) * size])
    return folder / "VIDEO_TS" / names[0]


@pytest.fixture(scope="module")
def vob(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vob")
    ffmpeg(
        "-r",
        25,
        "-i",
        write_movie(folder / "a.mp4", numbered(256)),
        *["-c:v", "mpeg2video", "-bf", "2", "-f", "dvd"],
        folder / "a.vob",
    )
    return (folder / "a.vob").read_bytes()


@pytest.mark.parametrize("cells", [1, 4])
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_a_title_is_one_movie_on_one_clock_even_where_the_discs_own_restarts(vob, tmp_path, case, cells):
    first = disc(tmp_path / "film", vob * cells, [case(f"vts_02_{part}.vob") for part in (1, 2, 3)])
    for menu in ("video_ts.vob", "vts_02_0.vob"):
        first.with_name(case(menu)).write_bytes(vob)
    assert movies_in(tmp_path) == [first]
    track = assert_numbered(first, 256 * cells, 25)
    assert (track.movie.name, bool(track.landmarks)) == (f"film/{first.name}", cells > 1)


def test_the_parts_after_a_missing_one_are_still_listed(vob, tmp_path):
    with reading(disc(tmp_path, vob, ["VTS_01_1.VOB", "VTS_01_3.VOB"])) as reader:
        assert reader.track.warnings == ["VTS_01_2.VOB is missing or cannot be read, so the title ends before it"]
    assert len(movies_in(tmp_path)) == 2


def test_a_scrambled_disc_is_refused(vob, tmp_path):
    scrambled = np.frombuffer(vob, np.uint8).reshape(-1, 2048).copy()
    scrambled[scrambled[:, 17] == 0xE0, 20] |= 0x10
    first = disc(tmp_path, scrambled.tobytes(), ["VTS_01_1.VOB"])
    assert reason_of(heroframe.pick, first, output=tmp_path) is Reason.ENCRYPTED


@pytest.mark.parametrize(
    ("pattern", "start", "pixels"),
    [("scan.%07d.dpx", 86400, "gbrp10le"), ("50%% a_%d.TIF", 1, "rgb48le"), ("%04d.exr", 990, "gbrpf32le")],
)
def test_numbered_images_are_one_movie(clip, tmp_path, pattern, start, pixels):
    ffmpeg("-i", clip, "-frames:v", 60, "-start_number", start, "-pix_fmt", pixels, tmp_path / pattern)
    (first,) = movies_in(tmp_path)
    assert first.name == pattern % start
    if ".exr" in pattern:  # It holds light, so its dark stripes would be shown as grey.
        ffmpeg("-i", clip, "-frames:v", 60, "-vf", "eq=contrast=3", "-start_number", start, tmp_path / pattern)
    assert assert_numbered(first, 60, 24).warnings or ".exr" in pattern


def test_a_dpx_states_its_rate_and_a_missing_frame_is_damage(clip, tmp_path):
    ffmpeg("-i", clip, "-frames:v", 50, "-start_number", 0, "-pix_fmt", "gbrp10le", tmp_path / "a.%03d.dpx")
    data = bytearray((tmp_path / "a.000.dpx").read_bytes())
    data[1664:1664] = bytes(60) + struct.pack("<f", 25) + bytes(320)
    data[4:8] = struct.pack("<I", 2048)
    (tmp_path / "a.000.dpx").write_bytes(data)
    for lost in (15, 31, 32):
        (tmp_path / f"a.{lost:03}.dpx").unlink()
    for name in ("a.%03d.dpx", "a.###.dpx"):
        assert movies_in(tmp_path / name) == movies_in(tmp_path) == [tmp_path / "a.000.dpx"]
    with reading(tmp_path / "a.000.dpx") as reader:
        assert (reader.track.movie.frame_rate, reader.track.movie.duration_seconds) == (25, 2)
        assert [number_of(f.full()) for f in reader.frames(0, 2)] == [n for n in range(50) if n not in (15, 31, 32)]
        assert [(lost.start_seconds, lost.end_seconds) for lost in reader.damaged] == [(0.6, 0.64), (1.24, 1.32)]


@pytest.mark.parametrize("suffix", ["dpx", "tif"])
def test_a_scans_levels_stay_and_a_long_gap_parts_two_sequences(tmp_path, suffix):
    for start in (1, 128):
        grey = ("-f", "lavfi", "-i", "color=0x606060:s=32x32", "-pix_fmt", "rgb48le")
        ffmpeg(*grey, "-frames:v", 100, "-start_number", start, tmp_path / f"%04d.{suffix}")
    for first, number in zip(movies_in(tmp_path), (1, 128), strict=True):
        with reading(first) as reader:
            assert (int(first.stem), round(24 * reader.track.movie.duration_seconds)) == (number, 100)
            assert reader.shown_at(0).full()[9, 9] == pytest.approx([96] * 3, abs=2)


def test_an_exr_holds_light(tmp_path):
    grey = "color=gray:s=64x64,format=gbrpf32le,geq=r=0.18:g=0.18:b=4"
    ffmpeg("-f", "lavfi", "-i", grey, "-frames:v", 3, tmp_path / "%d.exr")
    with reading(tmp_path / "1.exr") as reader:
        assert reader.shown_at(0).full()[9, 9] == pytest.approx([118, 118, 255], abs=1)


def test_a_sequence_is_picked_from_and_a_lone_image_is_not(tmp_path):
    (tmp_path / "scan").mkdir()
    ffmpeg("-i", write_movie(tmp_path / "a.mp4", photos("coffee", "astronaut")), tmp_path / "scan/%03d.tiff")
    result = heroframe.pick(tmp_path / "scan", 2, output=tmp_path / "out")
    assert sorted(int(frame.time_seconds) for frame in result.frames) == [0, 1]
    assert list(result.warnings) == ["the images state no frame rate, so their times assume 24 frames a second"]
    with pytest.raises(heroframe.HeroframeError, match="still image"):
        heroframe.pick(shutil.copy(tmp_path / "scan/001.tiff", tmp_path), output=tmp_path / "out")


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("settings", ["keyint=24:bframes=0:ref=1", "keyint=20:bframes=3", "keyint=16:bframes=0"])
def test_with_intra_refresh_every_frame_is_as_a_whole_decode_gives_it(tmp_path, settings, late):
    refreshed = {"x264-params": f"intra-refresh=1:scenecut=0:repeat-headers=1:{settings}"}
    movie = write_movie(tmp_path / "a.ts", shot("coffee", 170, (160, 90)), **refreshed)
    with reading(movie) as reader:
        whole = [frame.full() for frame in reader.frames(0, 99)]
    data = movie.read_bytes()
    for start in [len(data) * fifth // 5 // 188 * 188 for fifth in (1, 2)] if late else [0]:
        movie.write_bytes(data[start:])
        with reading(movie) as reader:
            count = round(reader.track.movie.duration_seconds * 24)
            assert (count > 48, reader.track.HasField("missing")) == (True, False)
            for number in [0, count - 1, *np.random.default_rng(0).integers(count, size=12)]:
                assert (reader.shown_at(number / 24).full() == whole[number - count]).all()
            assert all(reader.keyframe(time) for time in reader.track.keyframes)


def test_a_raw_stream_that_is_joined_late_is_counted_from_its_first_whole_frame(tmp_path):
    refreshed = {"x264-params": "intra-refresh=1:scenecut=0:keyint=24:bframes=0"}
    data = write_movie(tmp_path / "a.h264", numbered(200), **refreshed).read_bytes()
    (tmp_path / "a.h264").write_bytes(data[len(data) // 3 :])
    with reading(movies_in(tmp_path)[0]) as reader:
        first = number_of(reader.shown_at(0).full())
    assert_numbered(tmp_path / "a.h264", 200 - first, 24, first)


def test_an_avi_that_is_cut_short_says_so(clip, tmp_path):
    ffmpeg("-i", clip, "-frames:v", 100, "-target", "pal-dv", "-f", "avi", tmp_path / "a.avi")
    os.truncate(tmp_path / "a.avi", (tmp_path / "a.avi").stat().st_size // 2)
    with reading(tmp_path / "a.avi") as reader:
        assert (reader.track.missing.start_seconds, reader.track.missing.end_seconds) == pytest.approx((2, 4), abs=0.2)


def test_a_stream_that_is_joined_between_keyframes_starts_at_the_next(clip, tmp_path):
    ffmpeg("-i", clip, *["-c:v", "mpeg4", "-q:v", "2", "-g", "50", "-sc_threshold", "1e9"], tmp_path / "a.mkv")
    ffmpeg("-i", tmp_path / "a.mkv", *["-ss", "1", "-c", "copy", "-copyinkf"], tmp_path / "b.mkv")
    assert_numbered(tmp_path / "b.mkv", 150, 24, first=50)


@pytest.mark.parametrize(("step", "combed"), [(0, False), (1, True), (9, True)])
def test_combing_that_no_flag_declares_is_removed(tmp_path, step, combed):
    picture = next(shot("astronaut", 1, (480, 270)))
    woven = picture.copy()
    woven[81:191:2, 150:270] = np.roll(picture, step, 1)[81:191:2, 150:270]
    with reading(write_movie(tmp_path / "a.mp4", [woven] * 3)) as reader:
        frame = reader.shown_at(0)
        roughness = [
            np.abs(cv2.Sobel(p[90:180, 160:260], cv2.CV_16S, 0, 2, ksize=1)).mean() for p in (frame.full(), picture)
        ]
        assert (is_combed(frame.raw), roughness[0] < 1.1 * roughness[1]) == (combed, True)
