"""Where a movie's bytes come from."""

import errno
import stat
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol

from heroframe.errors import HeroframeError, Reason

_SUFFIXES = "3gp asf avi dv flv m2t m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv qt rm ts vob webm wmv"
MOVIE_SUFFIXES = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())


class Source(Protocol):
    @property
    def name(self) -> str:
        """What to call the movie; never a secret."""

    def open(self) -> BinaryIO:
        """A new seekable stream of its bytes. A busy decoder reads none from it now and then, as a sign of life."""


@dataclass(frozen=True)
class FileSource:
    path: Path

    @property
    def name(self) -> str:
        return printable(self.path.name)

    def open(self) -> BinaryIO:
        try:
            mode = self.path.stat().st_mode
            if not stat.S_ISREG(mode):
                kind = "a folder" if stat.S_ISDIR(mode) else "a pipe or a device"
                raise HeroframeError(Reason.UNREADABLE_MEDIA, f"this is {kind}, not a file")
            return self.path.open("rb")
        except (FileNotFoundError, NotADirectoryError) as error:
            raise HeroframeError(Reason.SOURCE_NOT_FOUND, "no such file") from error
        except OSError as error:
            raise unreadable(error) from error


def unreadable(error: OSError) -> HeroframeError:
    """Tells a refusal from a fault that may pass, as on a network share."""
    passing = error.errno in (errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EMFILE, errno.ENFILE, errno.ENOTCONN)
    return HeroframeError(
        Reason.SOURCE_UNAVAILABLE if passing else Reason.SOURCE_DENIED, f"cannot read the file: {error.strerror}"
    )


def printable(name: str) -> str:
    """A file name as valid Unicode, whatever bytes it was stored as."""
    return name.encode(errors="replace").decode()


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files of these kinds at any depth, in order, without hidden ones."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes and not path.is_dir())
    return sorted(path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
