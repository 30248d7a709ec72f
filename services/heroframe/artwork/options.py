"""Builds an `Artwork` from plain Python values, and checks it."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypedDict

from heroframe.artwork.shapes import shapes_of
from heroframe.artwork.trickplay import FORMATS as TRICKPLAY
from heroframe.errors import HeroframeError, Reason, invalid
from heroframe.limits import MAX_COUNT, MAX_PREVIEW_SECONDS
from heroframe.times import TIMECODE, Time, parse_time, time_text
from heroframe.v1.result_pb2 import Artwork, Box, Pin

# Each format's usual quality.
IMAGE_FORMATS = {"jpeg": 92, "webp": 85, "avif": 65, "png": 0}
_SMALLEST_BOX = 0.01
_FEWEST_BYTES = 2000


class ArtworkChoices(TypedDict, total=False):
    # Several are a list, or one text with commas.
    crop: str | Iterable[str]
    preset: Literal["storefront"] | None
    format: Literal["jpeg", "webp", "avif", "png"]
    quality: int | None
    max_bytes: int | None
    trickplay: str | Iterable[str]
    tile_seconds: Time | None
    tile_size: int | None
    preview: Time | None
    # Each a time, or with the editor's own crop, "TIME@LEFT,TOP,RIGHT,BOTTOM" or a time and those four.
    pin: Iterable[Time | tuple[Time, Sequence[float]]]
    reject: Iterable[Time]


def words(given: str | Iterable[str] | None) -> list[str]:
    parts = [given] if isinstance(given, str) else given or ()
    return list(dict.fromkeys(word.strip().lower() for part in parts for word in part.split(",") if word.strip()))


def artwork_of(choices: ArtworkChoices) -> Artwork:
    image_format = choices.get("format", "jpeg").lower().replace("jpg", "jpeg")
    pins, rejects = choices.get("pin", ()), choices.get("reject", ())
    if zero := next((name for name in ("quality", "max_bytes", "tile_size") if choices.get(name) == 0), None):
        raise invalid(f"{zero} is 0; leave it out for the default")
    try:
        artwork = Artwork(
            crops=words(choices.get("crop")),
            preset=choices.get("preset") or "",
            format="" if image_format == "jpeg" else image_format,
            quality=choices.get("quality") or 0,
            max_bytes=choices.get("max_bytes") or 0,
            trickplay=words(choices.get("trickplay")),
            tile_seconds=_length(choices.get("tile_seconds"), "tile_seconds"),
            tile_size=choices.get("tile_size") or 0,
            preview_seconds=_length(choices.get("preview"), "preview"),
            pins=map(_pin, [pins] if isinstance(pins, str | float | int) else pins),
            rejects=map(time_text, [rejects] if isinstance(rejects, str | float | int) else rejects),
        )
    except ValueError as error:
        raise invalid(f"a number is too large: {error}") from error
    check_artwork(artwork)
    return artwork


def _length(given: Time | None, option: str) -> float:
    seconds = parse_time(time_text(given) or "0", option).seconds
    if given is not None and not seconds:
        raise invalid(f"{option} is {given}; use a number of seconds, such as 6s")
    return seconds


def _pin(given: Time | tuple[Time, Sequence[float]]) -> Pin:
    time, box = given if isinstance(given, tuple) else time_text(given).partition("@")[::2]
    if not len(box):
        return Pin(time=time_text(time))
    try:
        left, top, right, bottom = map(float, box.split(",") if isinstance(box, str) else box)
    except ValueError:
        raise _bad_box() from None
    return Pin(time=time_text(time), box=Box(left=left, top=top, right=right, bottom=bottom))


def _bad_box() -> HeroframeError:
    return invalid("a box is LEFT,TOP,RIGHT,BOTTOM, as shares of the picture from 0 to 1, such as 0.2,0,0.7,1")


def check_artwork(artwork: Artwork) -> None:
    """Refuse what is wrong whatever the movie."""
    shapes_of(artwork)
    for option, given, known in (
        *(("trickplay", name, TRICKPLAY) for name in artwork.trickplay),
        ("format", artwork.format or "jpeg", IMAGE_FORMATS),
    ):
        if given not in known:
            raise invalid(f"{option} is {given[:40]!r}; use {', '.join(known)}")
    for option, value, least, most in (
        ("quality", artwork.quality, 1, 100),
        ("max_bytes", artwork.max_bytes, _FEWEST_BYTES, 1 << 40),
        ("tile_seconds", artwork.tile_seconds, 0.5, 3600),
        ("tile_size", artwork.tile_size, 64, 1280),
        ("preview", artwork.preview_seconds, 1, MAX_PREVIEW_SECONDS),
    ):
        if value and not least <= value <= most:
            raise invalid(f"{option} is {value:g}; use {least} to {most:,}")
    if (artwork.tile_seconds or artwork.tile_size) and not artwork.trickplay:
        raise invalid("tile_seconds and tile_size need a trickplay format")
    if artwork.quality and artwork.format == "png":
        raise invalid("PNG is lossless, so it takes no quality")
    if max(len(artwork.pins), len(artwork.rejects)) > MAX_COUNT:
        raise HeroframeError(Reason.LIMIT_EXCEEDED, f"the limit is {MAX_COUNT} pinned and {MAX_COUNT} rejected times")
    for time in (*(pin.time for pin in artwork.pins), *artwork.rejects):
        if not TIMECODE.fullmatch(time.strip()):
            parse_time(time, "the frame's time")
    for box in (pin.box for pin in artwork.pins if pin.HasField("box")):
        if not all(
            0 <= near <= far - _SMALLEST_BOX and far <= 1
            for near, far in ((box.left, box.right), (box.top, box.bottom))
        ):
            raise _bad_box()
