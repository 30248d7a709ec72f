from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import heroframe
from benchmarks.movies import write_movie
from heroframe.artwork.framing import sides_of
from heroframe.errors import Reason
from heroframe.media.shots import change, outline
from tests.clips import number_of, numbered, packaged, photos, picked, reason_of, run
from tests.media.test_reader import KINDS


@pytest.fixture(scope="module")
def plain(movie):
    return picked(movie, 3)[0]


def times_of(result):
    return [frame.time_seconds for frame in result.frames]


@settings(max_examples=14)
@given(
    kind=st.sampled_from(KINDS),
    gop=st.sampled_from([1, 7, 250]),
    rate=st.sampled_from([Fraction(24000, 1001), Fraction(25), Fraction(30000, 1001), Fraction(60)]),
    number=st.integers(0, 59),
)
def test_a_reported_time_or_timecode_gives_back_the_very_file(tmp_path_factory, kind, gop, rate, number):
    folder, (suffix, codec, options) = tmp_path_factory.mktemp("clip"), kind
    path = write_movie(folder / f"a.{suffix}", numbered(60), rate=rate, codec=codec, g=str(gop), **options)
    result = heroframe.pick(path, 2, output=folder, effort="fast", format="png", pin=[float((number + 0.5) / rate)])
    again = heroframe.pick(
        path,
        None,
        output=folder,
        task="pins",
        format="png",
        pin=[t for f in result.frames for t in (f.time_seconds, f.timecode)],
    )
    shown = [
        [number_of(np.asarray(Image.open(folder / r.folder / f.images[0].uri))) for f in r.frames]
        for r in (result, again)
    ]
    assert shown[0] == [round(time * rate) for time in times_of(result)]
    assert shown[0][0] == number
    assert shown[1] == np.repeat(shown[0], 2).tolist()


def test_tiles_and_a_preview_never_change_the_picks(movie, plain):
    assert picked(movie, 3, trickplay="vtt,bif", tile_seconds=0.5, preview=2)[0].frames == plain.frames


def test_a_poster_keeps_the_face_of_someone_at_the_edge(tmp_path):
    aside = (np.hstack([picture[:, 40:], picture[:, :-121:-1], picture[:, -120:]]) for picture in photos("astronaut"))
    result, _ = picked(write_movie(tmp_path / "a.mp4", aside), 1, crop="2:3,640x360")
    (face, *_), (poster, wide) = map(sides_of, result.frames[0].faces), result.frames[0].images
    assert face[::2].mean() == pytest.approx(100 / 520, abs=0.05)
    assert poster.crop.left < face[0] < face[2] < poster.crop.right
    assert ((poster.width, poster.height), (wide.width, wide.height)) == ((120, 180), (640, 360))
    assert "upscaled: 640x360 by up to 2.00 times" in result.warnings


def test_pins_come_first_and_a_rejected_shot_is_replaced(movie, plain):
    best, second, third = times_of(plain)
    result, _ = picked(movie, 4, pin=[(0.5, (0.25, 0, 0.75, 1))], reject=[round(best, 3)])
    assert (times_of(result)[0], len(result.frames)) == (0.5, 4)
    assert {second, third} < set(times_of(result))
    assert int(best / 1.5) not in [int(time / 1.5) for time in times_of(result)]
    assert (result.frames[0].pinned, result.frames[0].images[0].width, "text" in result.frames[0].flags) == (
        True,
        192,
        True,
    )


def test_a_preview_is_whole_frames_of_the_best_shots_inside_the_window(movie, tmp_path):
    result = heroframe.pick(movie, output=tmp_path, preview="4s", end=8.5)
    with av.open(tmp_path / result.folder / result.preview.uri) as clip:
        assert [stream.codec_context.name for stream in clip.streams] == ["h264"]
        outlines = [outline(frame.to_ndarray(format="rgb24")) for frame in clip.decode(video=0)]
    pieces = [(round(piece.start_seconds * 24), round(piece.end_seconds * 24)) for piece in result.preview.pieces]
    assert len(outlines) == sum(end - start for start, end in pieces) == 96
    assert all(
        start // 36 == (end - 1) // 36 and end <= 8.5 * 24 and 0 in (start % 36, end % 36) for start, end in pieces
    )
    assert any(start <= result.frames[0].time_seconds * 24 < end for start, end in pieces)
    cuts = [index for index, pair in enumerate(pairwise(outlines), 1) if change(*pair) > 0.3]
    assert cuts == np.cumsum([end - start for start, end in pieces])[:-1].tolist()
    data = (tmp_path / result.folder / result.preview.uri).read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


def test_the_frame_command_leaves_the_picks_alone(clips, tmp_path):
    run("pick", clips[0], cwd=tmp_path)
    done = run("frame", clips[0], "--at", "00:00:00:18", "--crop", "1:1", "--format", "webp", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert Image.open(tmp_path / "thumbnails/astronaut-at-0.750/01-1by1.webp").size == (144, 144)
    assert (tmp_path / "thumbnails/astronaut/02.jpg").exists()
    assert "outside the movie (0 to 1 s)" in run("frame", clips[0], "--at", 5, cwd=tmp_path).stderr


@pytest.mark.parametrize("number", [36, 37, 38, 71, 72])
def test_a_pin_on_any_kind_of_frame_gets_its_own_shot(tmp_path, number):
    """The cuts lie between keyframes, and the pinned shot's twin comes shortly before it."""
    frames = photos("coffee", "astronaut", "chelsea", "astronaut", "camera", frames=18)
    movie = write_movie(tmp_path / "a.mp4", frames, rate=12, g="100", sc_threshold="0", b_strategy="0")
    shot = picked(movie, 1, pin=[number / 12])[0].frames[0].shot
    assert (shot.start_seconds, shot.end_seconds) == pytest.approx(1.5 * (number // 18 + np.arange(2)), abs=0.2)


def test_a_named_frame_that_is_damaged_and_a_reject_that_meets_no_pick_are_reported(movie, tmp_path):
    manifest = packaged(
        write_movie(tmp_path / "a.mp4", numbered(96), g="24", sc_threshold="0"), tmp_path / "hls/v.m3u8"
    )
    (tmp_path / "hls/v2.ts").unlink()
    result = heroframe.pick(manifest, None, task="pins", pin=[0.5, 2.25, 2.5, 3.5], output=tmp_path)
    assert [frame.time_seconds for frame in result.frames] == [0.5, 3.5]
    assert {f"the frame at {time:.3f} s is damaged or missing" for time in (2.25, 2.5)} <= set(result.warnings)
    assert reason_of(heroframe.frame, manifest, 2.5, output=tmp_path) is Reason.UNREADABLE_MEDIA
    best = heroframe.pick(movie, 2, output=tmp_path).frames[0].time_seconds
    (warning,) = heroframe.pick(movie, 2, reject=[best, "0.25"], output=tmp_path).warnings
    assert warning.startswith("nothing was rejected at 0.25,")
    assert warning in heroframe.shots(movie, 1, reject=["0.25"], output=tmp_path).warnings
