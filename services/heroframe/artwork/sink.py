"""Where artwork goes."""

from typing import IO, Protocol


class Sink(Protocol):
    def __call__(self, name: str, file: IO[bytes], *, numbered: bool = False) -> str:
        """Store all of `file` under a suggested name, and return the URI that the result should give.

        The URIs of `numbered` files differ only as their names do, so that a template can name them all.
        """
