"""A job's movie as a `Source`: in the platform's store, in a bucket, behind a URL or under a media root."""

import io
import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from obstore.store import S3Store

from heroframe.errors import HeroframeError, Reason, source_changed
from heroframe.jobs.grants import Grants, check_key, split_s3
from heroframe.jobs.settings import Settings
from heroframe.jobs.store import Store, source_errors
from heroframe.media.ranged import RangedFile
from heroframe.media.source import Source, is_manifest, is_web, name_of, path_named
from heroframe.v1.records_pb2 import JobRecord, Pins
from heroframe.web.http_file import HttpFile, Version
from heroframe.web.session import Session, WebSource

Opener = Callable[[], Any]
# Of a segment whose server sends no ranges. It waits in a temporary folder, which may be in memory.
_LARGEST_COPY = 256 << 20


class _Watched(io.RawIOBase):
    """Reports each read: a decoder that reads is alive, and one that has been cancelled stops here."""

    def __init__(self, file: BinaryIO, alive: Callable[[], None]) -> None:
        self._file = file
        self._alive = alive

    def read(self, size: int = -1) -> bytes:
        self._alive()
        return self._file.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def close(self) -> None:
        self._file.close()


@dataclass(frozen=True)
class _JobSource:
    name: str
    opener: Opener
    neighbour: Callable[[str], Source]
    alive: Callable[[], None]
    web: WebSource | None = None

    @property
    def query(self) -> str:
        return self.web.query if self.web else ""

    def open(self) -> Any:
        return _Watched(self.opener(), self.alive)

    def beside(self, reference: str) -> Source:
        return self.neighbour(reference)


@dataclass(frozen=True)
class Sources:
    settings: Settings
    store: Store
    grants: Grants

    @contextmanager
    def open(self, record: JobRecord, pins: Pins, folder: str, alive: Callable[[], None]) -> Iterator[Source]:
        """Empty `pins` are filled in; full ones are enforced, so that every step reads the same bytes."""
        request, settings = record.request, self.settings
        with ExitStack() as stack:
            web = cache(
                lambda: stack.enter_context(
                    Session(settings.allow_networks, settings.source_timeout_seconds, _LARGEST_COPY, alive)
                )
            )

            def on_web(found: WebSource, opener: Opener | None = None) -> Source:
                return _JobSource(
                    found.name, opener or found.open, lambda name: on_web(found.beside(name)), alive, found
                )

            def stored(path: str, opener: Opener, other: Callable[[str], Source]) -> Source:
                def neighbour(name: str) -> Source:
                    if is_web(name):
                        return on_web(web().source(name))
                    return other(posixpath.normpath(posixpath.join(posixpath.dirname(path), path_named(name))))

                return _JobSource(name_of(PurePosixPath(path)), opener, neighbour, alive)

            def in_bucket(bucket: str, key: str, pins: Pins) -> Source:
                check_key(key)
                opener = partial(_in_bucket, self.grants.bucket(record.tenant, bucket), key, pins, bucket)
                return stored(key, opener, lambda other: in_bucket(bucket, other.lstrip("/"), Pins()))

            def under_root(path: str, pins: Pins) -> Source:
                self.grants.media_path(record.tenant, path)
                opener = partial(self._under_root, record.tenant, path, pins)
                return stored(path, opener, lambda other: under_root(other, Pins()))

            if request.url.startswith("s3://"):
                yield in_bucket(*split_s3(request.url), pins)
            elif request.url:
                found = web().source(request.url)
                # A server may make a manifest afresh for each request.
                pinned = not is_manifest(found.name)
                yield on_web(found, self._behind_url(web().file(found.url), pins, folder) if pinned else None)
            elif request.path:
                yield under_root(request.path, pins)
            else:
                yield _JobSource(PurePosixPath(record.job.source).name, partial(self._own_copy, pins), _alone, alive)

    def _behind_url(self, movie: HttpFile, pins: Pins, folder: str) -> Opener:
        if not pins.size_bytes and not pins.copy_key:
            if found := movie.version():
                pins.size_bytes, pins.source_version = found
            else:  # Without ranges every step would read it from the start, so it is fetched once.

                def counted() -> Iterator[bytes]:
                    for chunk in movie.whole(self.settings.max_upload_bytes):
                        pins.size_bytes += len(chunk)
                        yield chunk

                pins.copy_key = f"{folder}/source"
                self.store.put(pins.copy_key, counted())
        if pins.copy_key:
            return partial(self._own_copy, pins)
        return lambda: RangedFile(partial(movie.fetch, Version(pins.size_bytes, pins.source_version)), pins.size_bytes)

    def _own_copy(self, pins: Pins) -> Any:
        def fetch(start: int, length: int) -> bytes:
            with self.store.errors():
                return self.store.objects.get_range(pins.copy_key, start=start, length=length).to_bytes()

        with self.store.errors():
            return (
                (self.store.root / pins.copy_key).open("rb") if self.store.root else RangedFile(fetch, pins.size_bytes)
            )

    def _under_root(self, tenant: str, path: str, pins: Pins) -> BinaryIO:
        file = self.grants.open_media(tenant, path)
        facts = os.fstat(file.fileno())
        version = f"{facts.st_size}-{int(facts.st_mtime)}"
        pins.source_version = pins.source_version or version
        if pins.source_version != version:
            file.close()
            raise source_changed()
        return file


def _alone(reference: str) -> Source:
    raise HeroframeError(
        Reason.SOURCE_DENIED, "an upload is one file; submit HLS, DASH and sequences by URL or by path"
    )


def _in_bucket(bucket: S3Store, key: str, pins: Pins, name: str) -> RangedFile:
    if not pins.size_bytes:
        with source_errors(name):
            facts = bucket.head(key)
        pins.size_bytes, pins.source_version = facts["size"], facts["e_tag"] or ""

    def fetch(start: int, length: int) -> bytes:
        with source_errors(name):
            answer = bucket.get(key, options={"range": (start, start + length)})
            if (answer.meta["e_tag"] or "") != pins.source_version:
                raise source_changed()
            return answer.bytes().to_bytes()

    return RangedFile(fetch, pins.size_bytes)
