"""The shapes that an image can be asked for in."""

import re
from dataclasses import dataclass

from heroframe.errors import HeroframeError, Reason, invalid
from heroframe.limits import MAX_IMAGE_SIDE, MAX_SHAPES
from heroframe.v1.result_pb2 import Artwork

PRESETS = {"storefront": ("1920x1080", "1600x1200", "1200x1600", "2000x3000")}
_RATIO = re.compile(r"(\d{1,4}(?:\.\d{1,4})?):(\d{1,4}(?:\.\d{1,4})?)")
_SIZE = re.compile(r"(\d{1,9})[x×](\d{1,9})")
_SMALLEST_SIDE, _LONGEST_RATIO = 16, 20


@dataclass(frozen=True)
class Shape:
    name: str
    # Width over height; None for the picture's own.
    ratio: float | None = None
    size: tuple[int, int] | None = None


FULL = Shape("full")


def shapes_of(artwork: Artwork) -> list[Shape]:
    if artwork.preset and artwork.preset not in PRESETS:
        raise invalid(f"preset is {artwork.preset[:40]!r}; use {', '.join(PRESETS)}")
    shapes = list(dict.fromkeys(map(_parse, [*artwork.crops, *PRESETS.get(artwork.preset, ())])))
    if len(shapes) > MAX_SHAPES:
        raise HeroframeError(Reason.LIMIT_EXCEEDED, f"there are {len(shapes)} crops; the limit is {MAX_SHAPES}")
    return shapes or [FULL]


def _parse(text: str) -> Shape:
    name = "".join(text.lower().split())
    if name == FULL.name:
        return FULL
    if size := _SIZE.fullmatch(name):
        width, height = int(size[1]), int(size[2])
        if not _SMALLEST_SIDE <= min(width, height) <= max(width, height) <= MAX_IMAGE_SIDE:
            raise invalid(f"crop is {name}; a side has {_SMALLEST_SIDE} to {MAX_IMAGE_SIDE} pixels, and a ratio is W:H")
        return Shape(f"{width}x{height}", width / height, (width, height))
    if (ratio := _RATIO.fullmatch(name)) and float(ratio[2]):
        shape = float(ratio[1]) / float(ratio[2])
        if 1 / _LONGEST_RATIO <= shape <= _LONGEST_RATIO:
            return Shape(name, shape)
    raise invalid(f"crop is {text[:40]!r}; use a ratio such as 2:3, a size such as 1280x720, or full")
