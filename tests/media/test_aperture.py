"""Files whose stored picture is not the picture."""

import struct

import av
import cv2
import numpy as np
import pytest

import heroframe
from benchmarks.movies import shot, write_movie
from heroframe.errors import Reason
from tests.clips import reading
from tests.tools import ffmpeg

PICTURE = next(shot("coffee", 1, (320, 180)))
MAGENTA = np.array([255, 0, 255], np.uint8)


def shown(path):
    with reading(path) as reader:
        picture = reader.shown_at(0.05).full()
        assert (reader.track.movie.height, reader.track.movie.width) == picture.shape[:2]
    return picture


def assert_shows(path, size, expected=PICTURE):
    """Its outermost lines too."""
    picture = shown(path)
    assert picture.shape[1::-1] == size
    apart = np.abs(cv2.resize(picture, expected.shape[1::-1], interpolation=cv2.INTER_AREA) - expected.astype(int))
    assert max(part.mean() for part in (apart, apart[0], apart[-1], apart[:, 0], apart[:, -1])) < 30


def bordered(picture, top, bottom, left=0, right=0):
    return cv2.copyMakeBorder(picture, top, bottom, left, right, cv2.BORDER_CONSTANT, value=MAGENTA.tolist())


def with_box(path, kind, body):
    """Adds a box to the sample entry of an MP4 whose index comes last."""
    data, box = bytearray(path.read_bytes()), struct.pack(">I4s", 8 + len(body), kind) + body
    at = data.rindex(b"moov")
    for parent in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        at = data.index(parent, at)
        size = int.from_bytes(data[at - 4 : at])
        data[at - 4 : at] = (size + len(box)).to_bytes(4)
    data[at - 4 + size : at - 4 + size] = box
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("suffix", [".mov", ".mp4", ".mkv"])
def test_a_clean_aperture_or_a_crop_is_cut_out(tmp_path, suffix):
    stored = write_movie(tmp_path / "a.mov", [bordered(PICTURE, 8, 20, 24, 8)] * 3)
    with_box(stored, b"clap", struct.pack(">8i", 320, 1, 180, 1, 8, 1, -6, 1))
    with av.open(stored) as given, av.open(tmp_path / f"b{suffix}", "w") as copy:
        stream = copy.add_stream_from_template(given.streams.video[0])
        for packet in (packet for packet in given.demux() if packet.size):
            packet.stream = stream
            copy.mux(packet)
    assert_shows(tmp_path / f"b{suffix}", (320, 180))


@pytest.mark.parametrize(
    ("name", "lines", "rate", "size"),
    [("a.mxf", 608, 25, (1024, 576)), ("a.mxf", 512, "30000/1001", (864, 486)), ("a.mov", 608, 25, (1024, 576))],
)
def test_the_lines_of_the_blanking_interval_are_cut_off(tmp_path, name, lines, rate, size):
    stored = [bordered(cv2.resize(PICTURE, (720, size[1])), lines - size[1], 0)] * 3
    imx = f"-r {rate} -c:v mpeg2video -pix_fmt yuv422p -g 1 -q:v 2 -flags +ildct -top 1 -aspect 16:9"
    ffmpeg("-i", write_movie(tmp_path / "a.mp4", stored), *imx.split(), tmp_path / name)
    assert_shows(tmp_path / name, size)


def test_the_codecs_own_crop_is_whole(tmp_path):
    stored = write_movie(tmp_path / "a.mp4", [bordered(PICTURE, 8, 20, 24, 8)] * 3)
    crop = "h264_metadata=crop_left=24:crop_right=8:crop_top=8:crop_bottom=20"
    ffmpeg("-i", stored, "-c", "copy", "-bsf:v", crop, tmp_path / "a.ts")
    assert_shows(tmp_path / "a.ts", (320, 180))


def test_any_display_rectangle_of_an_mxf_is_cut_out(tmp_path):
    ffmpeg("-i", write_movie(tmp_path / "a.mp4", [bordered(PICTURE, 8, 20, 24, 8)] * 3), "-q:v", 2, tmp_path / "a.mxf")
    data = bytearray((tmp_path / "a.mxf").read_bytes())
    for tag, value in ((0x3208, (180,)), (0x3209, (320,)), (0x320A, (24,)), (0x320B, (8,)), (0x320E, (16, 9))):
        at = data.index(struct.pack(">HH", tag, 4 * len(value))) + 4
        data[at : at + 4 * len(value)] = struct.pack(f">{len(value)}i", *value)
    (tmp_path / "a.mxf").write_bytes(data)
    assert_shows(tmp_path / "a.mxf", (320, 180))


@pytest.mark.parametrize("squeezed", [True, False])
@pytest.mark.parametrize(
    ("name", "tag", "axis", "order"),
    [
        ("b.mkv", "-c copy -metadata:s:v stereo_mode=left_right", 1, 1),
        ("b.mkv", "-c copy -metadata:s:v stereo_mode=right_left", 1, -1),
        ("b.mkv", "-c copy -metadata:s:v stereo_mode=top_bottom", 0, 1),
        ("b.mp4", "-x264-params frame-packing=3", 1, 1),
        ("b.ts", "-c:v libx264 -x264-params frame-packing=4", 0, 1),
    ],
)
def test_tagged_3d_gives_the_left_eye_at_its_own_shape(tmp_path, name, tag, axis, order, squeezed):
    both = np.concatenate([PICTURE, 255 - PICTURE][::order], axis)
    stored = cv2.resize(both, (320, 180), interpolation=cv2.INTER_AREA) if squeezed else both
    ffmpeg("-i", write_movie(tmp_path / "a.mp4", [stored] * 3), *tag.split(), tmp_path / name)
    assert_shows(tmp_path / name, (320, 180))


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mov", "prores_ks -pix_fmt yuva444p10le"),
        ("a.mov", "qtrle"),
        ("a.mov", "png -pix_fmt rgba64be"),
        ("a.mkv", "ffv1 -pix_fmt yuva420p"),
        ("a.avi", "rawvideo -pix_fmt bgra"),
        ("a.webm", "libvpx-vp9 -pix_fmt yuva420p"),
        ("a.webm", "libvpx -pix_fmt yuva420p -auto-alt-ref 0"),
    ],
)
def test_what_alpha_hides_is_white(tmp_path, name, codec):
    alpha = np.repeat([0, 128, 255, 255], 80).astype(np.uint8) * np.ones((180, 1), np.uint8)
    cv2.imwrite(tmp_path / "a.png", np.dstack([PICTURE[..., ::-1], alpha]))
    ffmpeg("-loop", 1, "-i", tmp_path / "a.png", "-frames:v", 3, "-c:v", *codec.split(), tmp_path / name)
    assert_shows(tmp_path / name, (320, 180), 255 - (255 - PICTURE) * (alpha[..., None] / 255))


def test_the_spare_byte_of_32_bit_pixels_is_no_alpha(tmp_path):
    cv2.imwrite(tmp_path / "a.png", np.dstack([PICTURE[..., ::-1], np.zeros((180, 320), np.uint8)]))
    ffmpeg(
        "-loop",
        1,
        "-i",
        tmp_path / "a.png",
        *["-frames:v", "3", "-c:v", "rawvideo", "-pix_fmt", "bgra"],
        tmp_path / "a.avi",
    )
    assert_shows(tmp_path / "a.avi", (320, 180))


def dolby_vision(path, profile, compatibility):
    record = struct.pack(">BBHB19x", 1, 0, profile << 9 | 1 << 3 | 0b101, compatibility << 4)
    return with_box(write_movie(path, [PICTURE] * 3), b"dvcC" if profile < 8 else b"dvvC", record)


def test_dolby_vision_is_refused_only_where_no_other_display_can_show_it(tmp_path):
    assert_shows(dolby_vision(tmp_path / "8.mp4", 8, 2), (320, 180))
    with pytest.raises(heroframe.HeroframeError, match="Dolby Vision profile 5") as caught:
        heroframe.pick(dolby_vision(tmp_path / "5.mp4", 5, 0), output=tmp_path)
    assert caught.value.reason is Reason.UNSUPPORTED_CODEC


def test_a_title_cannot_pose_as_side_data(tmp_path):
    title = "title=x\n    Side data:\n      Frame Cropping: 50/50/50/50"
    ffmpeg("-i", write_movie(tmp_path / "a.mp4", [PICTURE] * 3), "-metadata:s:v", title, tmp_path / "a.mkv")
    assert_shows(tmp_path / "a.mkv", (320, 180))
