"""Files on the web as `Source`s."""

import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO
from urllib.parse import urljoin

import httpx

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_MANIFEST_BYTES
from heroframe.media.ranged import RangedFile
from heroframe.media.source import is_manifest, name_of
from heroframe.web.http_file import HttpFile, Version
from heroframe.web.network import Networks, guarded_client, parse_url


class Session(ExitStack):
    """One client for a movie and all that it names. Closing it removes what had to be downloaded whole."""

    def __init__(
        self, allowed: Networks, timeout_seconds: float, most_bytes: int, alive: Callable[[], None] = lambda: None
    ) -> None:
        super().__init__()
        self._allowed, self._timeout_seconds, self._most_bytes, self._alive = (
            allowed,
            timeout_seconds,
            most_bytes,
            alive,
        )
        self._client = self.enter_context(guarded_client(allowed, timeout_seconds))
        self._files: dict[httpx.URL, HttpFile] = {}
        self._found: dict[httpx.URL, Version | Path] = {}
        self._locks: defaultdict[httpx.URL, threading.Lock] = defaultdict(threading.Lock)

    def source(self, url: str) -> "WebSource":
        return WebSource(self, parse_url(url, self._allowed))

    def file(self, url: httpx.URL) -> HttpFile:
        return self._files.setdefault(url, HttpFile(url, self._client, self._timeout_seconds, self._alive))

    def open(self, url: httpx.URL) -> Any:
        file = self.file(url)
        with self._locks[url]:
            if url not in self._found:
                # A manifest comes in one piece, since a server may make it afresh for each request.
                manifest = is_manifest(url.path)
                most = MAX_MANIFEST_BYTES if manifest else self._most_bytes
                self._found[url] = (not manifest and file.version()) or self._download(file, most)
        found = self._found[url]
        return found.open("rb") if isinstance(found, Path) else RangedFile(partial(file.fetch, found), found.size_bytes)

    def _download(self, file: HttpFile, most_bytes: int) -> Path:
        try:
            path = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="heroframe-"))) / "file"
            with path.open("wb") as copy:
                copy.writelines(file.whole(most_bytes))
        except OSError as error:
            message = f"a temporary copy of the download cannot be kept: {error.strerror}"
            raise HeroframeError(Reason.OUTPUT_FAILED, message) from error
        return path


@dataclass(frozen=True)
class WebSource:
    session: Session
    url: httpx.URL

    @property
    def name(self) -> str:
        return name_of(PurePosixPath(self.url.path)) or self.url.host

    @property
    def query(self) -> str:
        return self.session.file(self.url).landing().query.decode()

    def open(self) -> BinaryIO:
        file: BinaryIO = self.session.open(self.url)
        return file

    def beside(self, reference: str) -> "WebSource":
        return self.session.source(urljoin(str(self.session.file(self.url).landing()), reference))
