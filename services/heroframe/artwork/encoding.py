"""Pictures as image files, in sRGB."""

import io
from bisect import bisect_right
from functools import cache

from PIL import Image, ImageCms

from heroframe.arrays import Picture

# The usual effort costs AVIF several times as long, for a few percent.
_SETTINGS: dict[str, dict[str, int]] = {"avif": {"speed": 8, "max_threads": 1}, "png": {"compress_level": 3}}


def encode(picture: Picture, kind: str, quality: int, *, tagged: bool = True) -> bytes:
    file, profile = io.BytesIO(), _srgb() if tagged else None
    Image.fromarray(picture).save(file, kind, quality=quality, icc_profile=profile, **_SETTINGS.get(kind, {}))
    return file.getvalue()


def encode_within(picture: Picture, kind: str, qualities: range, most_bytes: int) -> tuple[bytes, int] | None:
    """The file at the highest of these qualities that fits, and that quality."""
    at = cache(lambda quality: encode(picture, kind, quality))
    if not most_bytes or len(at(qualities[-1])) <= most_bytes:
        return at(qualities[-1]), qualities[-1]
    fitting = bisect_right(qualities, most_bytes, key=lambda quality: len(at(quality)))
    return (at(qualities[fitting - 1]), qualities[fitting - 1]) if fitting else None


@cache
def _srgb() -> bytes:
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # Bytes 24 to 36 say when it was made, and equal pictures must give equal files.
    return profile[:24] + bytes.fromhex("07d0 0001 0001 0000 0000 0000") + profile[36:]
