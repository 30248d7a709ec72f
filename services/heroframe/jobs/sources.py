"""A job's movie as a `Source`: in the platform's store, in a bucket, behind a URL or under a media root."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any, BinaryIO

import httpx
from obstore.store import S3Store

from heroframe.jobs.grants import Grants, split_s3
from heroframe.jobs.http_source import HttpMovie, source_changed
from heroframe.jobs.ranged import RangedFile
from heroframe.jobs.settings import Settings
from heroframe.jobs.store import Store, source_errors
from heroframe.media.source import Source
from heroframe.v1.records_pb2 import JobRecord, Pins

Opener = Callable[[], Any]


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
    alive: Callable[[], None]

    def open(self) -> Any:
        return _Watched(self.opener(), self.alive)


@dataclass(frozen=True)
class Sources:
    settings: Settings
    store: Store
    grants: Grants

    @contextmanager
    def open(self, record: JobRecord, pins: Pins, folder: str, alive: Callable[[], None]) -> Iterator[Source]:
        """Empty `pins` are filled in; full ones are enforced, so that every step reads the same bytes."""
        request, name = record.request, PurePosixPath(record.job.source).name
        if request.url.startswith("s3://"):
            bucket, key = split_s3(request.url)
            errors = partial(source_errors, bucket)
            yield _JobSource(name, _in_bucket(self.grants.bucket(record.tenant, bucket), key, pins, errors), alive)
        elif request.url:
            url = httpx.URL(request.url)
            with closing(
                HttpMovie(url, self.settings.allow_networks, self.settings.source_timeout_seconds, alive)
            ) as movie:
                yield _JobSource(PurePosixPath(url.path).name or url.host, self._behind_url(movie, pins, folder), alive)
        elif request.path:
            yield _JobSource(name, partial(self._under_root, record, pins), alive)
        else:
            yield _JobSource(name, partial(self._own_copy, pins), alive)

    def _behind_url(self, movie: HttpMovie, pins: Pins, folder: str) -> Opener:
        if not pins.size_bytes and not pins.copy_key:
            if found := movie.pins():
                pins.MergeFrom(found)
            else:  # Without ranges every step would read it from the start, so it is fetched once.

                def counted() -> Iterator[bytes]:
                    for chunk in movie.whole(self.settings.max_upload_bytes):
                        pins.size_bytes += len(chunk)
                        yield chunk

                pins.copy_key = f"{folder}/source"
                self.store.put(pins.copy_key, counted())
        if pins.copy_key:
            return partial(self._own_copy, pins)
        return lambda: RangedFile(partial(movie.fetch, pins), pins.size_bytes)

    def _own_copy(self, pins: Pins) -> Any:
        def fetch(start: int, length: int) -> bytes:
            with self.store.errors():
                return self.store.objects.get_range(pins.copy_key, start=start, length=length).to_bytes()

        with self.store.errors():
            return (
                (self.store.root / pins.copy_key).open("rb") if self.store.root else RangedFile(fetch, pins.size_bytes)
            )

    def _under_root(self, record: JobRecord, pins: Pins) -> BinaryIO:
        file = self.grants.open_media(record.tenant, record.request.path)
        facts = os.fstat(file.fileno())
        version = f"{facts.st_size}-{int(facts.st_mtime)}"
        pins.source_version = pins.source_version or version
        if pins.source_version != version:
            file.close()
            raise source_changed()
        return file


def _in_bucket(bucket: S3Store, key: str, pins: Pins, errors: Callable[[], Any]) -> Opener:
    if not pins.size_bytes:
        with errors():
            facts = bucket.head(key)
        pins.size_bytes, pins.source_version = facts["size"], facts["e_tag"] or ""

    def fetch(start: int, length: int) -> bytes:
        with errors():
            answer = bucket.get(key, options={"range": (start, start + length)})
            if (answer.meta["e_tag"] or "") != pins.source_version:
                raise source_changed()
            return answer.bytes().to_bytes()

    return lambda: RangedFile(fetch, pins.size_bytes)
