"""Object stores: the platform's own, and the buckets that tenants name."""

import os
import re
import shutil
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from obstore import exceptions
from obstore.store import LocalStore, S3Store

from heroframe.channels import CHUNK_BYTES
from heroframe.errors import HeroframeError, Reason
from heroframe.jobs.settings import Bucket, Settings
from heroframe.v1.records_pb2 import JobRecord

_PART_BYTES = 8 << 20
_MOST_PARTS = 9000
# What no wait will mend, by its sign in the client's message.
_LASTING = {
    "redirect without LOCATION|PermanentRedirect|AuthorizationHeaderMalformed": "is in another region than is set",
    "InvalidObjectState": "has archived the object; restore it first",
}
# Not the machine's own table, which differs from image to image and lacks several of these.
_CONTENT_TYPES = {
    **{kind: f"image/{kind}" for kind in ("webp", "avif", "png")},
    "jpg": "image/jpeg",
    "json": "application/json",
    "m3u8": "application/vnd.apple.mpegurl",
    "mp4": "video/mp4",
    "mpd": "application/dash+xml",
    "vtt": "text/vtt",
}


def open_bucket(name: str, bucket: Bucket, prefix: str = "") -> S3Store:
    secret = bucket.secret_access_key
    config: Any = bucket.model_dump(include={"endpoint", "region"}, exclude_none=True)
    # Keys that are only configured would be sent with the host's own session token.
    keys: Any = {"access_key_id": bucket.access_key_id, "token": None, "expires_at": None}
    keys["secret_access_key"] = secret and secret.get_secret_value()
    return S3Store(
        name,
        prefix=prefix or None,
        config=config,
        credential_provider=keys.copy if all(keys[name] for name in ("access_key_id", "secret_access_key")) else None,
        # The default of 30 s covers the whole body; steps do the patient retrying.
        client_options={"allow_http": True, "timeout": timedelta(seconds=45)},
        retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)},
    )


@contextmanager
def store_errors(what: str, missing: Reason, denied: Reason, down: Reason) -> Iterator[None]:
    """The client's own messages hold URLs, so only their gist is passed on."""
    try:
        yield
    except FileNotFoundError as error:
        raise HeroframeError(missing, f"{what} has no such object, or does not exist") from error
    except (exceptions.BaseError, OSError) as error:
        if why := next((why for sign, why in _LASTING.items() if re.search(sign, str(error))), None):
            raise HeroframeError(denied, f"{what} {why}") from error
        if isinstance(error, exceptions.PermissionDeniedError | exceptions.UnauthenticatedError):
            raise HeroframeError(denied, f"{what} refused the platform's credentials") from error
        full = re.search(
            "No space left|quota|StorageFull|Insufficient Storage|File too large", str(error), re.IGNORECASE
        )
        raise HeroframeError(
            down, f"{what} is {'full' if full else 'down or cannot be used'}", retry_seconds=2
        ) from error


def source_errors(bucket: str) -> AbstractContextManager[None]:
    return store_errors(
        f"the bucket {bucket}", Reason.SOURCE_NOT_FOUND, Reason.SOURCE_DENIED, Reason.SOURCE_UNAVAILABLE
    )


def content_type(name: str) -> str:
    return _CONTENT_TYPES.get(name.rpartition(".")[2], "application/octet-stream")


def attempt_folder(record: JobRecord, step: str) -> str:
    """Each attempt writes under its own token, so one that lost its lease overwrites nothing."""
    return f"{record.folder}/{step.replace(':', '-')}-{record.steps[step].token}"


class Store:
    """The platform's own: a folder on this machine, or a bucket."""

    def __init__(self, settings: Settings) -> None:
        self.root: Path | None = None
        self.objects: S3Store | LocalStore
        if settings.store_url:
            url = urlsplit(settings.store_url)
            bucket = Bucket(**{field: getattr(settings, f"store_{field}") for field in Bucket.model_fields})
            self.objects = open_bucket(url.netloc, bucket, url.path.strip("/"))
        else:
            self.root = settings.data_dir.resolve() / "store"
            with self.errors():
                self.objects = LocalStore(self.root, mkdir=True)

    @staticmethod
    def errors() -> AbstractContextManager[None]:
        return store_errors("the platform's store", *[Reason.STORE_UNAVAILABLE] * 3)

    def get(self, key: str) -> bytes:
        with self.errors():
            return self.objects.get(key).bytes().to_bytes()

    async def size_of(self, key: str) -> int:
        with self.errors():
            return (await self.objects.head_async(key))["size"]

    async def stream(self, key: str, start: int, stop: int) -> AsyncIterator[bytes]:
        """A request for each chunk, so that a slow reader holds neither memory nor a connection."""
        for at in range(start, stop, CHUNK_BYTES):
            with self.errors():
                chunk = await self.objects.get_range_async(key, start=at, end=min(at + CHUNK_BYTES, stop))
            yield chunk.to_bytes()

    def put(self, key: str, data: bytes | Iterable[bytes]) -> None:
        with self.errors():
            self.objects.put(key, data, chunk_size=_PART_BYTES, max_concurrency=2)
        self.flush(key)

    async def put_stream(self, key: str, chunks: AsyncIterator[bytes], size: int) -> None:
        """Call `flush` afterwards."""
        with self.errors():
            await self.objects.put_async(key, chunks, chunk_size=_part_bytes(size), max_concurrency=2)

    def flush(self, key: str) -> None:
        """Make a local file outlast a power cut, as the record that will name it does."""
        if self.root:
            with self.errors():
                for path in (Path(key), *Path(key).parents):
                    descriptor = os.open(self.root / path, os.O_RDONLY)
                    try:
                        os.fsync(descriptor)
                    finally:
                        os.close(descriptor)

    def remove(self, folder: str) -> None:
        with self.errors():
            if self.root:  # A listing would miss half-written files and leave the folders.
                with suppress(FileNotFoundError):
                    shutil.rmtree(self.root / folder)
            else:
                for batch in self.objects.list(folder, chunk_size=1000):
                    self.objects.delete([found["path"] for found in batch])


def _part_bytes(size: int) -> int:
    return max(_PART_BYTES, size // _MOST_PARTS)
