"""What a tenant may name. The gateway asks when a job is submitted, and a worker again when it reads."""

import os
from pathlib import Path
from typing import BinaryIO

from obstore.store import S3Store

from heroframe.errors import HeroframeError, Reason, invalid
from heroframe.jobs.settings import Settings, Tenant
from heroframe.jobs.store import open_bucket
from heroframe.media.source import FileSource


def split_s3(url: str) -> tuple[str, str]:
    """A bucket and a key. The key is taken as it stands, as `aws s3` takes it."""
    bucket, _, key = url.removeprefix("s3://").partition("/")
    return bucket, key


def check_key(key: str) -> None:
    if any(part in ("", ".", "..") for part in key.split("/")) or not key.isprintable():
        raise invalid(f"{key[:200]!r} is not a valid key: it has an empty, '.' or '..' part")


def check_prefix(prefix: str) -> None:
    if prefix.strip("/"):
        check_key(prefix.strip("/"))


class Grants:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tenants = settings.all_tenants()
        self._open: dict[str, S3Store] = {}

    def bucket(self, tenant: str, name: str) -> S3Store:
        if name not in self._tenants.get(tenant, Tenant()).buckets:
            raise HeroframeError(Reason.NOT_GRANTED, f"the bucket {name[:100]!r} is not granted to this tenant")
        if name not in self._open:
            self._open[name] = open_bucket(name, self._settings.buckets[name])
        return self._open[name]

    def media_path(self, tenant: str, path: str) -> Path:
        """The real path, with every link followed. The answer never tells what exists outside the roots."""
        candidates = [] if "\0" in path else [Path(os.path.realpath(root / path)) for root in self._roots(tenant)]
        inside = [real for real in candidates if self._is_granted(tenant, real)]
        if not inside:
            raise _outside()
        return next((real for real in inside if os.path.lexists(real)), inside[0])

    def open_media(self, tenant: str, path: str) -> BinaryIO:
        file = FileSource(self.media_path(tenant, path)).open()
        # A folder may have been swapped for a link since the check; the kernel knows what was opened.
        opened = Path(f"/proc/self/fd/{file.fileno()}")
        if opened.is_symlink() and not self._is_granted(tenant, opened.readlink()):
            file.close()
            raise _outside()
        return file

    def _roots(self, tenant: str) -> list[Path]:
        return [root.resolve() for root in self._tenants.get(tenant, Tenant()).media_roots]

    def _is_granted(self, tenant: str, real: Path) -> bool:
        own = (self._settings.data_dir.resolve() / part for part in ("store", "redis"))
        return any(map(real.is_relative_to, self._roots(tenant))) and not any(map(real.is_relative_to, own))


def _outside() -> HeroframeError:
    return HeroframeError(Reason.NOT_GRANTED, "the path is not under a media root that is granted to this tenant")
