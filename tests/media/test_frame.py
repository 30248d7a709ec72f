from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from tests.clips import reading
from tests.tools import ffmpeg

BT709, BT601, BT2020 = (0.2126, 0.0722), (0.299, 0.114), (0.2627, 0.0593)
COLOUR = np.array([200, 80, 40])


def write_planes(path, planes, pixels="yuv420p", prepare=lambda stream: None, interlaced=False, **tags):
    height, width = planes[0].shape
    with av.open(path, "w") as file:
        stream = file.add_stream(
            "libx264", rate=25, options={"qp": "1", "x264-params": f"interlaced={int(interlaced)}"}
        )
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = width, height, pixels
        for name, value in tags.items():
            setattr(codec, name, value)
        prepare(stream)
        frame = av.VideoFrame(width, height, pixels)
        for plane, values in zip(frame.planes, planes, strict=True):
            kind = np.dtype("<u2" if "10" in pixels else "u1")
            plane.update(np.pad(values, ((0, 0), (0, plane.line_size // kind.itemsize - plane.width))).astype(kind))
        for frame.pts in range(3):
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    with reading(path) as reader:
        return reader.shown_at(0).full().astype(int)


def flat(signal, weights, size=(64, 64), full=False, depth=1):
    """The planes of one colour, worked out from the standard's formulas."""
    red, _, blue = signal
    luma = np.dot([weights[0], 1 - sum(weights), weights[1]], signal)
    chroma = [(blue - luma) / (2 - 2 * weights[1]), (red - luma) / (2 - 2 * weights[0])]
    levels = [luma * 255 if full else 16 + luma * 219, *(128 + c * (255 if full else 224) for c in chroma)]
    return [np.full(np.array(size[::-1]) // (2 if i else 1), round(level * depth)) for i, level in enumerate(levels)]


@pytest.mark.parametrize(
    ("weights", "size", "tags"),
    [
        (BT709, (64, 64), {"colorspace": 1}),
        (BT601, (1280, 720), {"colorspace": 6}),
        (BT709, (64, 64), {"colorspace": 1, "color_range": 2}),
        (BT709, (1280, 720), {}),
        (BT601, (640, 480), {}),
        (BT709, (1280, 720), {"colorspace": 3, "color_trc": 3, "color_primaries": 3}),
    ],
)
def test_a_known_colour_comes_back(tmp_path, weights, size, tags):
    picture = write_planes(tmp_path / "a.mp4", flat(COLOUR / 255, weights, size, "color_range" in tags), **tags)
    assert np.abs(picture[20, 20] - COLOUR).max() <= 3


@pytest.mark.parametrize(("transfer", "grey", "white", "bright"), [(16, 0.38, 0.58, 0.75), (18, 0.38, 0.75, 1.0)])
def test_hdr_is_neither_grey_nor_clipped(tmp_path, transfer, grey, white, bright):
    """The signals are BT.2408's for an 18% grey card, for reference white and for 1,000 nits."""
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer}
    levels = [
        write_planes(tmp_path / "a.mp4", flat([s] * 3, BT2020, depth=4), "yuv420p10le", **tags)[9, 9, 1]
        for s in (0, grey, white, bright)
    ]
    assert levels[0] <= 2
    assert 92 < levels[1] < 125
    assert 210 < levels[2] < levels[3] - 10 < 245


def to_xyz(primaries):
    """From the chromaticities of red, green and blue, with a white of D65."""
    columns = np.array([[x / y, 1, (1 - x - y) / y] for x, y in (*primaries, (0.3127, 0.329))]).T
    return columns[:, :3] * np.linalg.solve(columns[:, :3], columns[:, 3])


def in_gamut(light, tag):
    """The light of a colour of BT.709's in wider primaries."""
    wide = {9: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)), 12: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))}
    return np.linalg.solve(to_xyz(wide[tag]), to_xyz(((0.64, 0.33), (0.3, 0.6), (0.15, 0.06))) @ light)


@pytest.mark.parametrize(("primaries", "transfer", "gamma"), [(9, 14, 2.4), (9, 2, 2.4), (12, 1, 2.4), (12, 4, 2.2)])
@pytest.mark.parametrize("colour", [COLOUR, np.array([90, 90, 90]), np.array([70, 160, 220])])
def test_sdr_in_a_wide_gamut_gives_its_true_colour(tmp_path, primaries, transfer, gamma, colour):
    planes = flat(in_gamut((colour / 255) ** gamma, primaries) ** (1 / gamma), BT2020, depth=4)
    tags = {"colorspace": 9, "color_primaries": primaries, "color_trc": transfer}
    assert np.abs(write_planes(tmp_path / "a.mp4", planes, "yuv420p10le", **tags)[9, 9] - colour).max() <= 3


def test_hlgs_system_gamma_acts_on_luminance(tmp_path):
    colour = np.array([170, 70, 40])
    shown = in_gamut(((colour / 255 + 0.055) / 1.055) ** 2.4, 9) * 203 / 1000
    scene = shown * np.dot([0.2627, 0.678, 0.0593], shown) ** (-0.2 / 1.2)
    signal = [np.sqrt(3 * e) if e <= 1 / 12 else 0.17883277 * np.log(12 * e - 0.28466892) + 0.55991073 for e in scene]
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": 18}
    assert (
        np.abs(
            write_planes(tmp_path / "a.mp4", flat(signal, BT2020, depth=4), "yuv420p10le", **tags)[9, 9] - colour
        ).max()
        <= 3
    )


def test_rotation_is_applied(tmp_path):
    planes = flat([0, 0, 0], BT601, (128, 64))
    planes[0][:, :32] = 235
    picture = write_planes(tmp_path / "a.mp4", planes, prepare=lambda stream: stream.set_display_rotation(-90))
    assert picture.shape[:2] == (128, 64)
    assert picture[:28].min() > 240, "a quarter turn clockwise brings the left edge to the top"


def test_anamorphic_pixels_become_square(tmp_path):
    picture = write_planes(tmp_path / "a.mp4", flat(COLOUR / 255, BT601, (96, 72)), sample_aspect_ratio=Fraction(4, 3))
    assert picture.shape[:2] == (72, 128)


def test_interlaced_frames_have_no_combing(tmp_path):
    planes = flat([0, 0, 0], BT601)
    planes[0][::2, :32] = planes[0][1::2, :48] = 235
    picture = write_planes(tmp_path / "a.mp4", planes, interlaced=True)
    assert np.abs(np.diff(picture[8:-8, 40, 1])).max() < 30


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_mirrored_movie_is_shown_as_ffmpeg_shows_it(tmp_path, degrees):
    planes = flat([0, 0, 0], BT601, (128, 64))
    planes[0][:16, :32] = 235
    ours = write_planes(tmp_path / "a.mp4", planes, prepare=lambda s: s.set_display_rotation(degrees, hflip=True))
    ffmpeg("-i", tmp_path / "a.mp4", "-frames:v", 1, tmp_path / "a.png")
    assert np.abs(np.asarray(Image.open(tmp_path / "a.png")) - ours).mean() < 3
