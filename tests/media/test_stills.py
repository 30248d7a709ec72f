import io

import numpy as np
import pytest
from PIL import Image

from heroframe.errors import HeroframeError, Reason
from heroframe.media.stills import read_still


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize(
    ("mode", "value", "kind"),
    [
        ("L", 128, "PNG"),
        ("I;16", 32896, "PNG"),
        ("RGBA", (0, 0, 0, 127), "PNG"),
        ("RGB", (128,) * 3, "WEBP"),
        ("CMYK", (0, 0, 0, 127), "JPEG"),
    ],
)
def test_every_kind_of_grey_reads_as_grey(mode, value, kind):
    assert np.abs(read_still(saved(Image.new(mode, (40, 30), value), kind)).astype(int) - 128).max() <= 2


def test_exif_orientation_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert read_still(saved(Image.new("RGB", (40, 30)), "JPEG", exif=exif)).shape == (40, 30, 3)


def test_a_huge_image_is_refused_before_it_is_decoded():
    with pytest.raises(HeroframeError) as caught:
        read_still(saved(Image.new("1", (12000, 12000)), "PNG"))
    assert caught.value.reason is Reason.LIMIT_EXCEEDED
