"""An MXF file's display rectangle (SMPTE ST 377-1), which FFmpeg does not report."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

# The picture's descriptor lies in the header.
HEADER_BYTES = 256 << 10
_SET = bytes.fromhex("060e2b34025301010d0101010101")
_STORED_HEIGHT, _STORED_WIDTH, _SAMPLED_X, _SAMPLED_Y = 0x3202, 0x3203, 0x3206, 0x3207
_DISPLAY_HEIGHT, _DISPLAY_WIDTH, _DISPLAY_X, _DISPLAY_Y, _LAYOUT = 0x3208, 0x3209, 0x320A, 0x320B, 0x320C
# In these layouts, lines are counted in one field.
_BY_FIELD = (1, 4)


class Rectangle(NamedTuple):
    left: int
    top: int
    width: int
    height: int


def display_rectangle(header: bytes, width: int, height: int) -> Rectangle | None:
    """Within a decoded picture of this size. Its decoder may have dropped the padding to whole blocks already."""
    for tags in _sets(header):
        if {_STORED_WIDTH, _STORED_HEIGHT, _DISPLAY_WIDTH, _DISPLAY_HEIGHT} <= tags.keys():
            # Some writers count a whole frame's lines whatever the layout.
            fields = 2 if tags.get(_LAYOUT) in _BY_FIELD and tags[_DISPLAY_HEIGHT] < 0.6 * height else 1
            wide, tall = min(tags[_DISPLAY_WIDTH], width), min(fields * tags[_DISPLAY_HEIGHT], height)
            left = max(tags.get(_SAMPLED_X, 0) + tags.get(_DISPLAY_X, 0), 0)
            top = max(fields * (tags.get(_SAMPLED_Y, 0) + tags.get(_DISPLAY_Y, 0)), 0)
            if wide > width / 2 and tall > height / 2:
                return Rectangle(min(left, width - wide), min(top, height - tall), wide, tall)
    return None


def _sets(header: bytes) -> Iterator[dict[int, int]]:
    """The numbers of each set of header metadata, by their tags."""
    for found in header.split(_SET)[1:]:
        tags = {}
        with suppress(IndexError, struct.error):
            # Two more bytes of the key, and then the length in BER.
            extra = found[2] - 0x80 if found[2] >= 0x80 else 0
            at = 3 + extra
            end = at + (int.from_bytes(found[3:at]) if extra else found[2])
            while at < end:
                tag, size = struct.unpack_from(">HH", found, at)
                tags[tag], at = int.from_bytes(found[at + 4 : at + 4 + size], signed=True), at + 4 + size
        yield tags
