"""Where a result's files go: always the platform's store, and the job's destination if it has one."""

import hashlib
from collections.abc import Callable
from pathlib import PurePosixPath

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

    def write(self, name: str, data: bytes) -> str:
        self._alive()
        if self._bucket:
            # A name made from the content can be cached for ever, and a late attempt can only repeat it.
            name = hashlib.sha256(data).hexdigest()[:32] + PurePosixPath(name).suffix
            what, headers = (
                f"the bucket {self._destination.bucket}",
                {"Content-Type": content_type(name), "Cache-Control": _FOR_EVER},
            )
            with store_errors(what, Reason.OUTPUT_FAILED, Reason.OUTPUT_FAILED, Reason.STORE_UNAVAILABLE):
                self._bucket.put(self._key(name), data, attributes=headers)
        self._store.put(file_key(self._record, name), data)
        return name

    def finish(self, result: Result) -> str:
        """The result's URL in the destination, if there is one. It is written after the files that it names."""
        if not self._bucket:
            return ""
        return f"s3://{self._destination.bucket}/{self._key(self.write('result.json', to_json(result).encode()))}"

    def _key(self, name: str) -> str:
        return f"{self._destination.prefix.strip('/')}/{name}".lstrip("/")
