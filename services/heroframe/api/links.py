"""Signed URLs for a result's files, and the HTTP server that honours them."""

import hashlib
import hmac
import secrets
import time
from contextlib import suppress

from aiohttp import web

from heroframe.api.lookups import Lookups
from heroframe.errors import HeroframeError, Reason
from heroframe.jobs import indexes
from heroframe.jobs.delivery import file_key
from heroframe.jobs.records import redis_errors
from heroframe.jobs.store import Store, content_type
from heroframe.results import files_of
from heroframe.v1.records_pb2 import JobRecord


def result_key(record: JobRecord, uri: str) -> str:
    """Only what the result names can be read."""
    if uri not in files_of(record.job.result):
        raise HeroframeError(Reason.NOT_FOUND, "the job's result has no such file")
    return file_key(record, uri)


class Links:
    def __init__(self, base_url: str, lifetime_seconds: float, lookups: Lookups, store: Store) -> None:
        self._base_url = base_url.rstrip("/")
        self._lifetime_seconds = lifetime_seconds
        self._lookups = lookups
        self._store = store
        self._key = b""
        self.app = web.Application()
        self.app.router.add_get(r"/files/{job}/{expires:\d{1,12}}/{signature}/{uri}", self._serve)

    async def urls(self, record: JobRecord) -> dict[str, str]:
        files = files_of(record.job.result)
        if not files:
            return {}
        expires = int(time.time() + self._lifetime_seconds)
        # One signature covers the job's files, which their tenant may all read. It is in the path, so that a
        # WebVTT file or a playlist can name the sheets beside it.
        start, signature = f"{self._base_url}/files/{record.job.id}/{expires}", await self._sign(record, expires)
        return {uri: f"{start}/{signature}/{uri}" for uri in files}

    async def _sign(self, record: JobRecord, expires: int) -> str:
        if not self._key:  # It lives in Redis, so every gateway honours the others' URLs.
            fresh = secrets.token_bytes(32)
            with redis_errors():
                self._key = await self._lookups.redis.set(indexes.URL_KEY, fresh, nx=True, get=True) or fresh  # type: ignore[assignment]
        return hmac.digest(self._key, f"{record.folder}/{expires}".encode(), hashlib.sha256).hex()[:40]

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        job_id, expires, uri = (request.match_info[part] for part in ("job", "expires", "uri"))
        left = int(expires) - int(time.time())
        try:
            record = await self._lookups.find(job_id)
            expected = await self._sign(record or JobRecord(), int(expires))
            if (
                not record
                or left < 0
                or not hmac.compare_digest(expected.encode(), request.match_info["signature"].encode())
            ):
                raise web.HTTPForbidden(text="The link is not valid, or has expired.")
            size = await self._store.size_of(key := result_key(record, uri))
        except HeroframeError as error:
            raise (web.HTTPNotFound if error.reason is Reason.NOT_FOUND else web.HTTPServiceUnavailable)(
                text=error.message
            ) from None
        headers = {
            "cache-control": f"private, max-age={left}",
            "content-type": content_type(uri),
            "accept-ranges": "bytes",
            "x-content-type-options": "nosniff",
            "access-control-allow-origin": "*",
        }
        try:  # Safari plays a video only from a server that serves ranges.
            start, stop, _ = request.http_range.indices(size)
        except ValueError:
            start, stop = 0, size
        if start >= stop:
            raise web.HTTPRequestRangeNotSatisfiable(headers={"content-range": f"bytes */{size}"})
        if partial := "range" in request.headers:
            headers["content-range"] = f"bytes {start}-{stop - 1}/{size}"
        response = web.StreamResponse(status=206 if partial else 200, headers=headers)
        response.content_length = stop - start
        with suppress(ConnectionError):  # Players hang up as soon as they have enough.
            await response.prepare(request)
            async for chunk in self._store.stream(key, start, stop if request.method == "GET" else start):
                await response.write(chunk)
        return response
