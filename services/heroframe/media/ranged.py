"""A remote object as a seekable file, fetched in the ranges that are read."""

import io
from collections.abc import Callable
from typing import Any

_FIRST_BLOCK, _LARGEST_BLOCK = 128 << 10, 8 << 20
_KEPT_BLOCKS = 4


def read_at(file: Any, start: int, length: int) -> bytes:
    """All of them, unless the file ends first."""
    data = bytearray()
    file.seek(start)
    while len(data) < length and (chunk := file.read(min(length - len(data), _LARGEST_BLOCK))):
        data += chunk
    return bytes(data)


class RangedFile(io.RawIOBase):
    """Blocks double while reading goes straight on, and start small again after a jump."""

    def __init__(
        self, fetch: Callable[[int, int], bytes], size: int, on_read: Callable[[], object] = lambda: None
    ) -> None:
        self._on_read = on_read
        self._fetch = fetch
        self._size = size
        self._position = 0
        self._blocks: list[tuple[int, bytes]] = []

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        if position < 0:
            raise ValueError("seek before the start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        self._on_read()
        if self._position >= self._size or not len(buffer):
            return 0
        start, block = (
            next((b for b in self._blocks if 0 <= self._position - b[0] < len(b[1])), None) or self._next_block()
        )
        part = memoryview(block)[self._position - start :][: len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)

    def _next_block(self) -> tuple[int, bytes]:
        before = next((len(block) for start, block in self._blocks if start + len(block) == self._position), 0)
        length = min(max(2 * before, _FIRST_BLOCK), _LARGEST_BLOCK, self._size - self._position)
        self._blocks = [(self._position, self._fetch(self._position, length)), *self._blocks[: _KEPT_BLOCKS - 1]]
        return self._blocks[0]
