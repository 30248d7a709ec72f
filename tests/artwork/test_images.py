import io

import blurhash
import numpy as np
import pytest
from PIL import Image, ImageCms

from benchmarks.movies import photo
from heroframe.artwork.framing import WHOLE, Subject, sides_of
from heroframe.artwork.images import file_name, make_image
from heroframe.artwork.options import artwork_of
from heroframe.artwork.shapes import shapes_of
from heroframe.errors import HeroframeError

PICTURE = photo("coffee")
NOBODY = Subject(np.zeros((0, 4)), np.ones((16, 16), np.float32))


def made(picture=PICTURE, within=WHOLE, **choices):
    artwork = artwork_of(choices)
    image, data = make_image(picture, NOBODY, shapes_of(artwork)[0], within, artwork)
    assert (Image.open(io.BytesIO(data)).size, len(data)) == ((image.width, image.height), image.size_bytes)
    return image, Image.open(io.BytesIO(data))


@pytest.mark.parametrize("kind", ["jpeg", "webp", "avif", "png"])
def test_each_format_holds_the_crop_that_it_reports_in_srgb(kind):
    image, file = made(format=kind, crop="2:3")
    left, top, right, bottom = np.rint(sides_of(image.crop) * [600, 400, 600, 400]).astype(int)
    assert (file.format.lower(), file.size, image.scale) == (kind, (267, 400), 1)
    assert np.abs(np.asarray(file) - PICTURE[top:bottom, left:right].astype(int)).mean() < 5
    assert "sRGB" in ImageCms.getProfileDescription(io.BytesIO(file.info["icc_profile"]))
    assert file_name(3, image.shape, artwork_of({"format": kind})) == f"03-2by3.{kind.replace('jpeg', 'jpg')}"


def test_upscaling_is_reported():
    assert made(crop="1200x1600")[0].scale == 4


def test_an_editors_box_bounds_the_crop():
    assert sides_of(made(within=np.array([0.5, 0, 1, 0.5]), crop="1:1")[0].crop) == pytest.approx(
        [0.5833, 0, 0.9167, 0.5], abs=0.01
    )


@pytest.mark.parametrize("kind", ["jpeg", "webp", "avif"])
def test_max_bytes_takes_the_best_quality_that_fits(kind):
    image, _ = made(format=kind, crop="300x200", max_bytes=7000)
    assert image.size_bytes <= 7000 < made(format=kind, crop="300x200", quality=image.quality + 2)[0].size_bytes


def test_max_bytes_shrinks_a_free_size_and_refuses_a_fixed_one():
    image, _ = made(format="png", max_bytes=40_000)
    assert (image.size_bytes <= 40_000, image.scale < 0.5) == (True, True)
    with pytest.raises(HeroframeError, match="does not fit"):
        made(format="png", crop="600x400", max_bytes=40_000)


def test_placeholders_look_like_the_picture():
    picture = np.zeros((90, 160, 3), np.uint8)
    picture[:, :110], picture[:, 110:] = (200, 30, 40), (20, 60, 220)
    image, _ = made(picture)
    blurred = np.array(blurhash.decode(image.blurhash, 8, 4))
    assert image.dominant_colour == "#c81e28"
    assert (blurred[2, 1].argmax(), blurred[2, 7].argmax()) == (0, 2)


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"crop": "16x9"}, "a ratio is W:H"),
        ({"crop": "16:0"}, "use a ratio"),
        ({"crop": "9000x100"}, "8192"),
        ({"crop": [f"{n}:9" for n in range(1, 18)]}, "limit is 16"),
        ({"format": "gif"}, "use jpeg"),
        ({"quality": 0}, "is 0"),
        ({"quality": 101}, "1 to 100"),
        ({"format": "png", "quality": 80}, "lossless"),
        ({"max_bytes": 10**30}, "too large"),
        ({"trickplay": "vtt,srt"}, "'srt'"),
        ({"preview": "50%"}, "seconds"),
        ({"tile_seconds": 2}, "need a trickplay"),
        ({"preview": 61}, "1 to 60"),
        ({"pin": ["5@0.5,0,0.4,1"]}, "LEFT,TOP"),
        ({"pin": ["5@0,0,nan,1"]}, "LEFT,TOP"),
        ({"reject": ["soon"]}, "'soon'"),
    ],
)
def test_bad_artwork_names_its_cause(choices, cause):
    with pytest.raises(HeroframeError, match=cause):
        artwork_of(choices)
