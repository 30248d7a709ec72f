"""Reads a still image as the picture that a frame of it would give."""

import warnings
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from heroframe.arrays import Picture
from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_FRAME_PIXELS
from heroframe.media.colour import on_white
from heroframe.media.frame import ANALYSIS_SIDE

# Named, because some of Pillow's other readers run outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF")
SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".avif", ".tif", ".tiff", ".bmp", ".gif"}
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def read_still(file: BinaryIO) -> Picture:
    too_large = HeroframeError(Reason.LIMIT_EXCEEDED, f"the image has over {MAX_FRAME_PIXELS:,} pixels")
    try:
        with Image.open(file, formats=_FORMATS) as stored:
            stored.draft("RGB", (ANALYSIS_SIDE, ANALYSIS_SIDE))  # A JPEG is decoded at a fraction of its size.
            if stored.width * stored.height > MAX_FRAME_PIXELS:
                raise too_large
            image = ImageOps.exif_transpose(stored)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        message = f"this is not an image in a known format ({', '.join(_FORMATS)})"
        raise HeroframeError(Reason.UNREADABLE_MEDIA, message) from error
    except (OSError, SyntaxError, ValueError) as error:
        raise HeroframeError(Reason.UNREADABLE_MEDIA, f"the image is damaged: {error}") from error
    if image.mode.startswith("I"):  # Converting 16-bit grey would clip it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((ANALYSIS_SIDE, ANALYSIS_SIDE), Image.Resampling.BOX)
    pixels = np.asarray(image)
    return on_white(pixels[..., :3], pixels[..., 3]) if image.mode == "RGBA" else pixels
