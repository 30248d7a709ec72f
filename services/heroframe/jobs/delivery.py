"""Where a result's files go: always the platform's store, and the job's destination if it has one."""

import hashlib
import io
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import IO, Any

from heroframe.errors import Reason
from heroframe.jobs.grants import Grants
from heroframe.jobs.store import Store, attempt_folder, content_type, store_errors
from heroframe.results import to_json
from heroframe.v1.records_pb2 import JobRecord
from heroframe.v1.result_pb2 import Result

_FOR_EVER = "public, max-age=31536000, immutable"


def file_key(record: JobRecord, uri: str) -> str:
    return f"{attempt_folder(record, 'render:0')}/{uri}"


class Delivery:
    def __init__(self, record: JobRecord, store: Store, grants: Grants, alive: Callable[[], None]) -> None:
        self._record = record
        self._store = store
        self._alive = alive
        self._destination = record.request.destination
        self._bucket = grants.bucket(record.tenant, self._destination.bucket) if self._destination.bucket else None

    def write(self, name: str, file: IO[bytes], *, numbered: bool = False) -> str:
        self._alive()
        if self._bucket:
            # A name made from the content can be cached for ever, and a late attempt can only repeat it.
            # So it is with a name made from the job's folder, since every attempt at a job gives the same bytes.
            file.seek(0)
            source: Any = io.BytesIO(f"{self._record.folder}/{self._record.retries}".encode()) if numbered else file
            digest = hashlib.file_digest(source, "sha256").hexdigest()[:32]
            name = f"{digest}-{name}" if numbered else digest + PurePosixPath(name).suffix
            what, headers = (
                f"the bucket {self._destination.bucket}",
                {"Content-Type": content_type(name), "Cache-Control": _FOR_EVER},
            )
            file.seek(0)
            with store_errors(what, Reason.OUTPUT_FAILED, Reason.OUTPUT_FAILED, Reason.STORE_UNAVAILABLE):
                self._bucket.put(self._key(name), file, attributes=headers)
        file.seek(0)
        self._store.put(file_key(self._record, name), file)
        return name

    def finish(self, result: Result) -> str:
        """The result's URL in the destination, if there is one. It is written after the files that it names."""
        if not self._bucket:
            return ""
        name = self.write("result.json", io.BytesIO(to_json(result).encode()))
        return f"s3://{self._destination.bucket}/{self._key(name)}"

    def _key(self, name: str) -> str:
        return f"{self._destination.prefix.strip('/')}/{name}".lstrip("/")
