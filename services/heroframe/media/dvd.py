"""A DVD's title, which the disc stores as one stream that is cut into files of a gigabyte."""

import io
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import accumulate, takewhile
from pathlib import PurePath
from typing import Any, BinaryIO

from heroframe.errors import encrypted
from heroframe.media.ranged import RangedFile, read_at
from heroframe.media.source import DVD_TITLE, Source, open_if_there

_MENU = re.compile(r"(video_ts|vts_\d\d_0)\.vob", re.IGNORECASE)
# A part is filled to just under a gibibyte before the next one starts.
_FULL_PART_BYTES = range((1 << 30) - (1 << 20), (1 << 30) + 1)
_SECTOR, _CHECKED_SECTORS = 2048, 64


def later_parts(first: str) -> list[str]:
    """The files that may follow this one, if it starts a title."""
    return [f"{first[:-5]}{part}{first[-4:]}" for part in range(2, 10) if DVD_TITLE.fullmatch(PurePath(first).name)]


def no_movies(files: Collection[str]) -> Iterator[str]:
    """Of these paths, the menus and the later parts of titles."""
    for file in files:
        yield from [file] if _MENU.fullmatch(PurePath(file).name) else takewhile(files.__contains__, later_parts(file))


@contextmanager
def open_whole(source: Source) -> Iterator[Any]:
    """The source's bytes; and if it starts a title, those of the other parts."""
    with ExitStack() as stack:
        files, names = [stack.enter_context(source.open())], later_parts(PurePath(source.name).name)
        if not names:
            yield files[0]
            return
        files += map(stack.enter_context, takewhile(bool, (open_if_there(source, name) for name in names)))  # type: ignore[arg-type]
        starts = list(accumulate((file.seek(0, io.SEEK_END) for file in files), initial=0))

        def fetch(start: int, length: int) -> bytes:
            part = bisect_right(starts, start) - 1
            return read_at(files[part], start - starts[part], min(length, starts[part + 1] - start))

        if starts[-1] and _is_scrambled(fetch(starts[1] // 2 // _SECTOR * _SECTOR, _CHECKED_SECTORS * _SECTOR)):
            raise encrypted()
        yield RangedFile(fetch, starts[-1], lambda: files[0].read(0))


def lacking(source: Source) -> Iterator[str]:
    """A warning, if this starts a title that seems to go on past the parts that can be read."""

    def size_of(file: BinaryIO | None) -> int:
        with file or io.BytesIO() as opened:
            return opened.seek(0, io.SEEK_END)

    if names := later_parts(PurePath(source.name).name):
        sizes = [size_of(source.open()), *(size_of(open_if_there(source, name)) for name in names)]
        end = [*sizes, 0].index(0)
        if end < len(sizes) and (any(sizes[end:]) or sizes[end - 1] in _FULL_PART_BYTES):
            yield f"{names[end - 1]} is missing or cannot be read, so the title ends before it"


def _is_scrambled(sectors: bytes) -> bool:
    """CSS sets two bits in the header of each packet of video."""
    video = (at for at in range(0, len(sectors) - 20, _SECTOR) if sectors[at + 14 : at + 18] == b"\0\0\1\xe0")
    return sum(sectors[at + 20] & 0xC0 == 0x80 and sectors[at + 20] & 0x30 != 0 for at in video) > 2
