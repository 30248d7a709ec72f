"""Roku's Base Index Frames: a header, an index, and every tile as a JPEG of its own."""

import struct
from typing import IO

from heroframe.artwork.trickplay.layout import Layout

_HEADER = struct.Struct("<8sIII44x")
_ENTRY = struct.Struct("<II")
_MAGIC = b"\x89BIF\r\n\x1a\n"
_END = 0xFFFFFFFF


class Bif:
    """Tiles go to the file as they come; the index is filled in last."""

    def __init__(self, file: IO[bytes], layout: Layout) -> None:
        self._file = file
        file.write(_HEADER.pack(_MAGIC, 0, layout.count, round(1000 * layout.seconds)))
        self._offsets = [file.seek(_HEADER.size + _ENTRY.size * (layout.count + 1))]

    def add(self, jpeg: bytes) -> None:
        self._offsets.append(self._offsets[-1] + self._file.write(jpeg))

    def finish(self) -> None:
        self._file.seek(_HEADER.size)
        self._file.writelines(map(_ENTRY.pack, [*range(len(self._offsets) - 1), _END], self._offsets))
