"""From what a user names to the movies meant: a file, a folder of them, or a URL."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_DOWNLOAD_BYTES
from heroframe.media.source import (
    MANIFEST_SUFFIXES,
    MOVIE_SUFFIXES,
    AnyPath,
    FileSource,
    Source,
    files_under,
    is_web,
    path_named,
)

_TIMEOUT_SECONDS = 20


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
        raise HeroframeError(
            Reason.INVALID_OPTION, "only http:// and https:// URLs can be read here; S3 needs --server"
        )
    found = movies_in(Path(movie))
    if len(found) > 1:
        raise HeroframeError(Reason.INVALID_OPTION, f"the folder holds {len(found)} movies; name one")
    yield FileSource(found[0])


def movies_in(folder: Path) -> list[Path]:
    """At any depth, where a manifest with all that it names is one movie. A file gives itself."""
    if not os.path.isdir(folder):  # noqa: PTH112 - it is false, and raises nothing, for a name that is too long.
        return [folder]
    files = [path for path in files_under(folder, MOVIE_SUFFIXES | MANIFEST_SUFFIXES) if not _is_our_artwork(path)]
    named = {path: _named_by(path) for path in files if path.suffix.lower() in MANIFEST_SUFFIXES}
    covered = set[Path]().union(*named.values())
    tops = [path for path in files if _plain(path) not in covered]
    # HLS and DASH often describe the same segments; then the DASH manifest stands for both.
    in_dash = set[Path]().union(*(names for path, names in named.items() if path.suffix.lower() == ".mpd"))
    doubles = {_plain(path) for path, names in named.items() if path.suffix.lower() != ".mpd" and names & in_dash}
    movies = [path for path in tops if not doubles & {_plain(path), *named.get(path, ())}]
    if not movies:
        raise HeroframeError(Reason.SOURCE_NOT_FOUND, "the folder holds no movies")
    return movies


def _is_our_artwork(path: Path) -> bool:
    return path.stem in ("preview", "tiles") and path.with_name("result.json").exists()


def _plain(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - links are not followed.


def _named_by(manifest: Path) -> set[Path]:
    from heroframe.media import dash, hls
    from heroframe.media.opening import manifest_errors, read_manifest

    # A broken manifest counts as a movie, and gets its error when it is picked from.
    with suppress(HeroframeError), manifest_errors(), FileSource(manifest).open() as file:
        references = (dash if manifest.suffix.lower() == ".mpd" else hls).references(read_manifest(file))
        return {_plain(manifest.parent / path_named(name)) for name in references if "://" not in name} - {
            _plain(manifest)
        }
    return set()
