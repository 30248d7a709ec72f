"""Where a movie's bytes come from."""

import errno
import os
import re
import stat
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import BinaryIO, Protocol
from urllib.parse import quote, unquote

from heroframe.errors import HeroframeError, Reason

_SUFFIXES = """264 265 3g2 3gp asf avi dif divx dv f4v flv h264 h265 hevc m1v m2p m2t m2ts m2v m4v mk3d mkv mod mov mp4
    mpeg mpg mts mxf ogm ogv qt rm rmvb tod ts vob vro webm wmv y4m"""
MOVIE_SUFFIXES = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())
MANIFEST_SUFFIXES = frozenset({".m3u8", ".mpd"})
DVD_TITLE = re.compile(r"vts_\d\d_1\.vob", re.IGNORECASE)
SEQUENCE_SUFFIXES = frozenset({".dpx", ".exr", ".tif", ".tiff"})
# What comes before the number, the number, and what follows it.
NUMBERED_IMAGE = re.compile(r"(.*?)([0-9]{1,9})(\.(?:dpx|exr|tiff?))", re.IGNORECASE | re.DOTALL)
# Where a NAS or a desktop keeps its own thumbnails, snapshots and deleted files.
_SYSTEM_FOLDERS = {"@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "$recycle.bin", "__macosx"}
AnyPath = str | os.PathLike[str]


class Source(Protocol):
    @property
    def name(self) -> str:
        """What to call the movie; never a secret."""

    @property
    def query(self) -> str:
        """Its URL's, from which a playlist may take variables."""

    def open(self) -> BinaryIO:
        """A new seekable stream of its bytes. A busy decoder reads none from it now and then, as a sign of life."""

    def beside(self, reference: str) -> "Source":
        """The file that this one, a manifest, names. It must pass the rules that any source does."""


@dataclass(frozen=True, eq=False)
class FileSource:
    path: Path
    # For a file that a manifest named: the first manifest's folder, which none may leave.
    folder: Path | None = None
    query = ""

    @property
    def name(self) -> str:
        return printable(name_of(self.path.absolute()))

    def beside(self, reference: str) -> "FileSource":
        here = Path(os.path.abspath(self.path)).parent  # noqa: PTH100 - links are not followed.
        path, folder = Path(os.path.normpath(here / path_named(reference))), self.folder or here
        if not path.is_relative_to(folder):
            raise HeroframeError(Reason.SOURCE_DENIED, "it is outside the manifest's own folder")
        return FileSource(path, folder)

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


def open_if_there(source: Source, name: str) -> BinaryIO | None:
    """A file of the same folder. A store that refuses to say may be hiding only that there is none."""
    try:
        return source.beside(quote(name)).open()
    except HeroframeError as error:
        refused = error.reason is Reason.SOURCE_DENIED and not isinstance(source, FileSource)
        if refused or error.reason is Reason.SOURCE_NOT_FOUND:
            return None
        raise


def is_manifest(name: str) -> bool:
    return PurePath(name).suffix.lower() in MANIFEST_SUFFIXES


def name_of(path: PurePath) -> str:
    """Manifests, discs and sequences share their names, so theirs start with a folder's, unless it may be a token."""
    folder = (path.parent.parent if path.parent.name.upper() == "VIDEO_TS" else path.parent).name
    common = is_manifest(path.name) or DVD_TITLE.fullmatch(path.name) or NUMBERED_IMAGE.fullmatch(path.name)
    plain = common and not re.search(r"[=~&]|[A-Za-z0-9]{20}|.{64}", folder)
    return str(PurePath(folder, path.name)) if plain else path.name


def is_web(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def shown(text: str) -> str:
    """A path, or a URL without its password and signature."""
    return re.sub(r"(?<=://)[^/]*@|[?#].*", "", text) if is_web(text) else text


def path_named(reference: str) -> str:
    """The path that a manifest means by a reference, which is written as in a URL."""
    path = unquote(reference.partition("?")[0])
    if "://" in path or "\0" in path:
        raise HeroframeError(Reason.SOURCE_DENIED, "a manifest in a folder may name only files in that folder")
    return path


def unreadable(error: OSError) -> HeroframeError:
    """Tells a refusal from a fault that may pass, as on a network share."""
    passing = error.errno in (errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EMFILE, errno.ENFILE, errno.ENOTCONN)
    return HeroframeError(
        Reason.SOURCE_UNAVAILABLE if passing else Reason.SOURCE_DENIED, f"cannot read the file: {error.strerror}"
    )


def printable(name: str) -> str:
    """A file name or an argument as valid Unicode, whatever bytes it was given as."""
    return name.encode(errors="replace").decode()


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files of these kinds at any depth, in order, without hidden ones."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes and not path.is_dir())
    return sorted(path for path in found if not is_hidden(path.relative_to(folder)))


def is_hidden(relative: PurePath) -> bool:
    return any(part.startswith(".") or part.lower() in _SYSTEM_FOLDERS for part in relative.parts)
