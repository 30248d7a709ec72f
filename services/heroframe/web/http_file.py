"""One file behind an http(s) URL. No message here shows more of the URL than its host."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import httpx

from heroframe.errors import HeroframeError, Reason, source_changed

_SLOWEST_BYTES_A_SECOND = 8000
_UNSIZED_SECONDS = 1800
_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


class Version(NamedTuple):
    size_bytes: int
    # Its ETag or time of change.
    tag: str


class HttpFile:
    def __init__(self, url: httpx.URL, client: httpx.Client, timeout_seconds: float, alive: Callable[[], None]) -> None:
        self._timeout_seconds = timeout_seconds
        self._alive = alive
        self._url = url
        self._client = client
        self._landing: httpx.URL | None = None

    def version(self) -> Version | None:
        """None if the server does not serve ranges. It asks with GET, since a signature covers the method."""
        with self._get("bytes=0-0") as response:
            found = _RANGE.fullmatch(response.headers.get("content-range", ""))
            if found and response.headers.get("content-length") == "1":
                list(response.iter_raw())  # An unread answer would cost the connection.
            return Version(int(found[2]), _version(response)) if found else None

    def landing(self) -> httpx.URL:
        """Where the URL's redirects end. A manifest names its files from there."""
        if self._landing is None:
            self.version()
        return self._landing or self._url

    def fetch(self, version: Version, start: int, length: int) -> bytes:
        with self._get(f"bytes={start}-{start + length - 1}") as response:
            found = _RANGE.fullmatch(response.headers.get("content-range", ""))
            if not found or int(found[1]) != start:
                raise self._error(Reason.SOURCE_UNAVAILABLE, "did not send the range that was asked for")
            if (int(found[2]), _version(response)) != version:
                raise source_changed()
            data = bytearray()
            for chunk in self._body(response, response.iter_raw()):
                data += chunk
                if len(data) > length:
                    break
        if len(data) != length:
            raise self._error(Reason.SOURCE_UNAVAILABLE, "cut the movie short")
        return bytes(data)

    def whole(self, most_bytes: int) -> Iterator[bytes]:
        with self._get(None) as response:
            promised, start, size = int(response.headers.get("content-length", 0)), time.monotonic(), 0
            # A manifest may be stored compressed.
            for chunk in self._body(response, response.iter_bytes()):
                size += len(chunk)
                if max(promised, size) > most_bytes:
                    raise HeroframeError(Reason.LIMIT_EXCEEDED, f"the movie is over the limit of {most_bytes:,} bytes")
                if not promised and time.monotonic() > start + _UNSIZED_SECONDS:
                    raise self._error(
                        Reason.LIMIT_EXCEEDED, "gives no length and is still sending; is it a live stream?"
                    )
                yield chunk

    def _body(self, response: httpx.Response, chunks: Iterator[bytes]) -> Iterator[bytes]:
        start = time.monotonic()
        for chunk in chunks:
            self._alive()
            if (
                time.monotonic()
                > start + self._timeout_seconds + response.num_bytes_downloaded / _SLOWEST_BYTES_A_SECOND
            ):
                raise httpx.ReadTimeout("a trickle is a stall")
            yield chunk

    @contextmanager
    def _get(self, span: str | None) -> Iterator[httpx.Response]:
        client = self._client
        try:
            response = client.send(
                client.build_request("GET", self._url, headers={"range": span} if span else None), stream=True
            )
            try:
                # Followed here, because the client would first read each redirect's body, however long.
                for _ in range(client.max_redirects):
                    if response.next_request:
                        response.close()
                        response = client.send(response.next_request, stream=True)
                self._check(response.status_code)
                self._landing = response.url
                yield response
            finally:
                response.close()
        except httpx.TimeoutException:
            raise self._error(Reason.SOURCE_UNAVAILABLE, "stalled") from None
        except (httpx.RemoteProtocolError, httpx.ReadError):
            raise self._error(Reason.SOURCE_UNAVAILABLE, "cut the movie short") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self._error(Reason.SOURCE_UNAVAILABLE, f"cannot be reached ({type(error).__name__})") from None

    def _check(self, status: int) -> None:
        if status in (404, 410):
            raise self._error(Reason.SOURCE_NOT_FOUND, f"has no such movie (HTTP {status})")
        if status == 416:
            raise HeroframeError(Reason.UNREADABLE_MEDIA, "the file is empty, or has become shorter")
        if status >= 500 or status in (408, 429):
            raise self._error(Reason.SOURCE_UNAVAILABLE, f"answered HTTP {status}")
        if status >= 400:
            raise self._error(
                Reason.SOURCE_DENIED, f"refused the URL (HTTP {status}); if it is signed, it may have expired"
            )
        if status >= 300:
            raise self._error(Reason.SOURCE_DENIED, "redirects too often")

    def _error(self, reason: Reason, what: str) -> HeroframeError:
        return HeroframeError(reason, f"{self._url.host} {what}")


def _version(response: httpx.Response) -> str:
    return str(response.headers.get("etag") or response.headers.get("last-modified", ""))
