"""One pick in one shape: the file, and all that the result says of it."""

import blurhash
import cv2
import numpy as np
from PIL import Image as Pillow

from heroframe.arrays import Array, Picture
from heroframe.artwork.encoding import encode_within
from heroframe.artwork.framing import Subject, calmest_box, frame, to_box
from heroframe.artwork.options import IMAGE_FORMATS
from heroframe.artwork.shapes import FULL, Shape
from heroframe.errors import invalid
from heroframe.v1.result_pb2 import Artwork, Image

# Below this quality, a smaller image looks better, where its size is free.
_DECENT_QUALITY = 50
_SHRINK = 0.8
_SMALLEST_SIDE = 16


def file_name(rank: int, shape: str, artwork: Artwork) -> str:
    label = "" if shape == FULL.name else f"-{shape.replace(':', 'by')}"
    return f"{rank:02}{label}.{artwork.format.replace('jpeg', '') or 'jpg'}"


def make_image(
    picture: Picture, subject: Subject, shape: Shape, within: Array, artwork: Artwork
) -> tuple[Image, bytes]:
    size = np.array(picture.shape[1::-1])
    box = frame(subject, size[0] / size[1], shape.ratio, within)[0]
    width, height = np.maximum(np.rint((box[2:] - box[:2]) * size), 1).astype(int).tolist()
    left, top = np.minimum(np.rint(box[:2] * size), size - (width, height)).astype(int).tolist()
    part, box = (
        picture[top : top + height, left : left + width],
        np.array([left, top, left + width, top + height]) / np.tile(size, 2),
    )
    data, quality, made = _fitted(part, shape, artwork)
    # A stride first, since averaging every pixel of a poster would cost more than encoding it.
    stride = max(max(part.shape) // 384, 1)
    small = np.ascontiguousarray(part[::stride, ::stride])
    image = Image(
        width=made[0],
        height=made[1],
        shape=shape.name,
        crop=to_box(box),
        title_box=to_box(calmest_box(small, subject, box)),
        scale=round(made[0] / width, 3),
        size_bytes=len(data),
        quality=quality,
        blurhash=blurhash.encode(resized(small, (16, 16)).tolist(), *((4, 3) if width >= height else (3, 4))),
        dominant_colour=_dominant_colour(small),
    )
    return image, data


def resized(picture: Picture, size: tuple[int, int]) -> Picture:
    method = cv2.INTER_AREA if size[0] < picture.shape[1] else cv2.INTER_CUBIC
    return picture if size == picture.shape[1::-1] else cv2.resize(picture, size, interpolation=method)  # type: ignore[return-value]


def _fitted(part: Picture, shape: Shape, artwork: Artwork) -> tuple[bytes, int, tuple[int, int]]:
    kind = artwork.format or "jpeg"
    best = artwork.quality or IMAGE_FORMATS[kind]
    qualities = range(min(1 if shape.size else _DECENT_QUALITY, best), best + 1)
    size = shape.size or (part.shape[1], part.shape[0])
    while not (found := encode_within(resized(part, size), kind, qualities, artwork.max_bytes)):
        if shape.size or min(size) < _SMALLEST_SIDE:
            raise invalid(f"a {size[0]}x{size[1]} {kind} image does not fit in max_bytes ({artwork.max_bytes:,})")
        wide = round(size[0] * _SHRINK)
        size = wide, max(round(wide * part.shape[0] / part.shape[1]), 1)
    return *found, size


def _dominant_colour(picture: Picture) -> str:
    palette = Pillow.fromarray(resized(picture, (48, 48))).quantize(5, kmeans=20).convert("RGB")
    return "#{:02x}{:02x}{:02x}".format(*max(palette.getcolors() or ())[1])  # type: ignore[misc]
