"""From what a user names to the movies meant: a file, a folder of them, or a URL."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import BinaryIO
from urllib.parse import urlsplit

from heroframe.errors import HeroframeError, Reason, invalid
from heroframe.limits import MAX_DOWNLOAD_BYTES
from heroframe.media import dvd
from heroframe.media.sequences import first_frames
from heroframe.media.source import (
    MANIFEST_SUFFIXES,
    MOVIE_SUFFIXES,
    SEQUENCE_SUFFIXES,
    AnyPath,
    FileSource,
    Source,
    files_under,
    is_manifest,
    is_web,
    path_named,
)
from heroframe.parallel import in_parallel

SUFFIXES = MOVIE_SUFFIXES | MANIFEST_SUFFIXES | SEQUENCE_SUFFIXES
# How FFmpeg and compositors name a whole sequence.
_FRAME_NUMBER = re.compile(r"(%0?\d*d|#+)(?=\.\w+$)")
_TIMEOUT_SECONDS = 20
_READERS = 16
# In a folder, fewer numbered images are only stills.
_FEWEST_FRAMES = 3


@contextmanager
def open_source(movie: AnyPath) -> Iterator[Source]:
    """A URL may lead to its own host, wherever that is, and beyond that only to public addresses."""
    if is_web(str(movie)):
        from heroframe.web.network import own_networks
        from heroframe.web.session import Session

        with Session(own_networks(str(movie)), _TIMEOUT_SECONDS, MAX_DOWNLOAD_BYTES) as session:
            yield session.source(str(movie))
        return
    if "://" in str(movie):
        raise invalid("only http:// and https:// URLs can be read here; S3 needs --server")
    found = movies_in(Path(movie))
    if len(found) > 1:
        raise invalid(f"the folder holds {len(found)} movies; name one")
    yield FileSource(found[0])


def movies_in(folder: Path) -> list[Path]:
    """At any depth. A file gives itself."""
    if not os.path.isdir(folder):  # noqa: PTH112 - it is false, and raises nothing, for a name that is too long.
        return _sequences_like(folder) or [folder]
    found = (path for path in files_under(folder, SUFFIXES) if not _is_our_artwork(path))
    paths = {os.path.abspath(path): path for path in found}  # noqa: PTH100 - links are not followed.
    movies = whole_movies(list(paths), lambda name: FileSource(Path(name)).open())
    if not movies:
        raise HeroframeError(Reason.SOURCE_NOT_FOUND, "the folder holds no movies")
    return [paths[name] for name in movies]


def _sequences_like(pattern: Path) -> list[Path]:
    """The first frame of each sequence that a name such as `reel.%04d.dpx` stands for."""
    if not _FRAME_NUMBER.search(pattern.name) or os.path.lexists(pattern):
        return []
    before, _, after = _FRAME_NUMBER.split(pattern.name)
    frames = pattern.parent.glob(f"{glob.escape(before)}*{after}")
    numbered = (str(path) for path in frames if path.name[len(before) : -len(after)].isdigit())
    return sorted(map(Path, first_frames(numbered, 1)))


def whole_movies(files: Sequence[str], opener: Callable[[str], BinaryIO]) -> list[str]:
    """Of these paths, those that are movies. A manifest with all that it names is one, as is a title or a sequence."""
    manifests = [file for file in files if is_manifest(file)]
    named = dict(zip(manifests, in_parallel(partial(_named_by, opener, files), manifests, _READERS), strict=True))
    covered = set[str]().union(*named.values(), dvd.no_movies(set(files)))
    covered |= {file for file in files if PurePath(file).suffix.lower() in SEQUENCE_SUFFIXES} - {
        *first_frames(files, _FEWEST_FRAMES)
    }
    # HLS and DASH often describe the same segments; then the DASH manifest stands for both.
    in_dash = set[str]().union(*(names for file, names in named.items() if _is_dash(file)))
    doubles = {file for file, names in named.items() if not _is_dash(file) and names & in_dash}
    return [file for file in files if file not in covered and not doubles & {file, *named.get(file, ())}]


def _is_our_artwork(path: Path) -> bool:
    return path.stem in ("preview", "tiles") and path.with_name("result.json").exists()


def _is_dash(manifest: str) -> bool:
    return manifest.lower().endswith(".mpd")


def _named_by(opener: Callable[[str], BinaryIO], files: Sequence[str], manifest: str) -> set[str]:
    from heroframe.media import dash, hls
    from heroframe.media.opening import manifest_errors, read_manifest

    try:
        with manifest_errors(), opener(manifest) as file:
            references = (dash if _is_dash(manifest) else hls).references(read_manifest(file))
        # A segment that is named by URL may lie here too. A manifest that names one file may mean another of that name.
        paths = [path_named(name) for name in references if "://" not in name]
        paths += [PurePath(urlsplit(name).path).name for name in references if "://" in name and len(references) > 1]
    except HeroframeError as error:
        if error.reason is Reason.SOURCE_UNAVAILABLE:
            raise
        return set()  # It counts as a movie, and gets its error when it is picked from.
    named = {os.path.normpath(PurePath(manifest).parent / path) for path in paths}
    # Where a variable stands for its folder, a file is known by its own name.
    names = {PurePath(name).name for name in named if hls.ANYTHING in name}
    below = (file for file in files if names and PurePath(file).is_relative_to(PurePath(manifest).parent))
    return named.union(file for file in below if PurePath(file).name in names) - {manifest}
