"""How many tiles a movie gets, how large, and how they lie on sheets."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_TILES
from heroframe.v1.result_pb2 import Artwork, Movie

COLUMNS = ROWS = 5
PER_SHEET = COLUMNS * ROWS
_USUAL_SIZE = 320
# Stores a text under a name, and gives its URI.
Store = Callable[[str, str], str]


@dataclass(frozen=True)
class Layout:
    duration: float
    seconds: float
    width: int
    height: int

    @classmethod
    def of(cls, movie: Movie, artwork: Artwork) -> "Layout":
        seconds = round(artwork.tile_seconds, 3) or min(max(round(movie.duration_seconds / 100), 1), 10)
        scale = (artwork.tile_size or _USUAL_SIZE) / max(movie.width, movie.height)
        layout = cls(
            movie.duration_seconds, seconds, *(max(round(n * scale / 2), 1) * 2 for n in (movie.width, movie.height))
        )
        if layout.count > MAX_TILES:
            message = f"that would make {layout.count:,} tiles, and the limit is {MAX_TILES:,}; raise tile_seconds"
            raise HeroframeError(Reason.LIMIT_EXCEEDED, message)
        return layout

    @property
    def count(self) -> int:
        return max(math.ceil((self.duration - 1e-3) / self.seconds), 1)

    def start(self, index: int) -> float:
        """For the tile after the last, the movie's end."""
        return self.duration if index >= self.count else index * self.seconds

    def served_by(self, time: float) -> int | None:
        """The tile that a frame can be: one whose span holds it in its first half."""
        index, into = divmod(time + 1e-4, self.seconds)
        return int(index) if into <= self.seconds / 2 and index < self.count else None


@dataclass(frozen=True)
class Sheets:
    layout: Layout
    uris: list[str]
    largest_bytes: int

    @property
    def bits_a_second(self) -> int:
        return math.ceil(8 * self.largest_bytes / min(PER_SHEET * self.layout.seconds, self.layout.duration))


def sheet_name(number: int) -> str:
    return f"tiles-{number:04}.jpg"
