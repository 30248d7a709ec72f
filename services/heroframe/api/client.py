"""A small client for the platform. It retries what is safe to retry, and waits through restarts."""

import hashlib
import io
import os
import time
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self, TypedDict, TypeVar, Unpack

import grpc

from heroframe.artwork.folder import new_folder
from heroframe.artwork.options import ArtworkChoices, artwork_of
from heroframe.channels import CHANNEL_OPTIONS, CHUNK_BYTES, bearer
from heroframe.errors import HeroframeError, Reason, about, invalid
from heroframe.media.dvd import open_whole
from heroframe.media.source import NUMBERED_IMAGE, AnyPath, FileSource, is_manifest, printable
from heroframe.options import Choices, pick_options
from heroframe.progress import Progress, unwatched
from heroframe.results import files_of, has_ended
from heroframe.status import from_rpc, reason_named
from heroframe.v1 import thumbnail_service_pb2 as api
from heroframe.v1.result_pb2 import Result
from heroframe.v1.thumbnail_service_pb2_grpc import ThumbnailServiceStub

Answer = TypeVar("Answer")
_DEADLINE_SECONDS = 60
# A server that has never answered is more likely a wrong address than a restart.
_FIRST_CONTACT_SECONDS = 5


class JobDetails(TypedDict, total=False):
    request_id: str
    external_id: str
    labels: Mapping[str, str]
    bulk: bool
    bundle: str
    webhook: api.Webhook
    destination: api.Destination


class Submission(Choices, JobDetails, total=False):
    count: int | None


class Client:
    """`address` is `HOST:PORT`, or `tls://HOST:PORT`. Failures raise `HeroframeError`.

    `api_key` and `ca_file` default to `HEROFRAME_API_KEY` and `HEROFRAME_TLS_CA`.
    """

    def __init__(
        self, address: str, api_key: str | None = None, *, ca_file: AnyPath | None = None, patience_seconds: float = 600
    ) -> None:
        self._address = address
        self._patience_seconds = patience_seconds
        self._in_touch = False
        key = (api_key or os.environ.get("HEROFRAME_API_KEY", "")).strip()
        if not (key.isascii() and key.isprintable()):
            raise invalid("the API key has a line break, or another character that no key can have")
        self._metadata = bearer(key)
        if address.startswith("tls://"):
            ca_file = ca_file or os.environ.get("HEROFRAME_TLS_CA")
            trust = grpc.ssl_channel_credentials(_read(ca_file) if ca_file else None)
            self._channel = grpc.secure_channel(address.removeprefix("tls://"), trust, CHANNEL_OPTIONS)
        else:
            self._channel = grpc.insecure_channel(address, CHANNEL_OPTIONS)
        self._stub = ThumbnailServiceStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def submit(self, source: str, **submission: Unpack[Submission]) -> api.Job:
        """Start a job on a URL, or on a path under one of the platform's media roots."""
        request = _request(submission)
        setattr(request, "url" if "://" in source else "path", source)
        return _job_of(self._call(self._stub.SubmitJob, request))

    def upload(self, movie: AnyPath, progress: Progress = unwatched, **submission: Unpack[Submission]) -> api.Job:
        """Start a job on a file of this machine."""
        source, request = FileSource(Path(movie)), _request(submission)
        if is_manifest(source.name) or NUMBERED_IMAGE.fullmatch(source.name):
            raise invalid("HLS, DASH and sequences cannot be uploaded; submit a URL, or a path under a media root")
        with open_whole(source) as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
            header = api.UploadHeader(job=request, name=source.name, size_bytes=file.tell(), sha256=checksum)

        def parts() -> Iterator[api.UploadJobRequest]:
            yield api.UploadJobRequest(header=header)
            with open_whole(source) as file:
                while chunk := file.read(CHUNK_BYTES):
                    yield api.UploadJobRequest(chunk=chunk)
                    progress("upload", file.tell() / max(header.size_bytes, 1))

        return _job_of(self._retrying(lambda: self._stub.UploadJob(parts(), metadata=self._metadata)))

    def render(
        self,
        job_id: str,
        *,
        url: str = "",
        request_id: str = "",
        webhook: api.Webhook | None = None,
        destination: api.Destination | None = None,
        **artwork: Unpack[ArtworkChoices],
    ) -> api.Job:
        """Start a job that renders a finished one's picks again. `url` replaces a signed one that has expired."""
        if unknown := artwork.keys() - ArtworkChoices.__annotations__.keys():
            raise TypeError(f"unknown option {min(unknown)!r}")
        request = api.RenderJobRequest(
            id=job_id,
            artwork=artwork_of(artwork),
            url=url,
            request_id=request_id or uuid.uuid4().hex,
            webhook=webhook,
            destination=destination,
        )
        return _job_of(self._call(self._stub.RenderJob, request))

    def movies(self, prefix: str) -> list[api.StoredMovie]:
        """The movies under `s3://bucket/prefix/`, as the platform sees them."""
        request, call = api.ListMoviesRequest(url=prefix), self._stub.ListMovies
        return self._retrying(
            lambda: [movie for part in call(request, metadata=self._metadata) for movie in part.movies]
        )

    def get(self, job_id: str) -> api.Job:
        job: api.Job = self._call(self._stub.GetJob, api.GetJobRequest(id=job_id))
        return job

    def jobs(
        self, *, state: str = "", external_id: str = "", labels: Mapping[str, str] | None = None
    ) -> Iterator[api.Job]:
        """Every matching job, newest first. `state` is a word such as "failed"."""
        try:
            wanted = api.Job.State.Value(f"STATE_{state.upper() or 'UNSPECIFIED'}")
        except ValueError:
            raise invalid(f"state is {state!r}; use queued, running, succeeded, failed or cancelled") from None
        request = api.ListJobsRequest(page_size=200, state=wanted, external_id=external_id, labels=labels)
        while True:
            page = self._call(self._stub.ListJobs, request)
            yield from page.jobs
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def watch(self, job_id: str) -> Iterator[api.Job]:
        """The job after each change, until it ends."""

        def connect() -> tuple[api.Job, Any]:
            stream = self._stub.WatchJob(api.WatchJobRequest(id=job_id), metadata=self._metadata)
            return next(stream), stream

        while True:
            job, stream = self._retrying(connect, first_contact_seconds=6 * _FIRST_CONTACT_SECONDS)
            try:
                yield job
                for job in stream:
                    yield job
            except grpc.RpcError:
                time.sleep(0.2)
            finally:
                stream.cancel()
            if has_ended(job):
                return

    def wait(self, job_id: str, progress: Progress = unwatched) -> Result:
        """The job's result; a job that fails or is cancelled raises its error."""
        for job in self.watch(job_id):
            progress(job.stage, job.progress)
        if job.HasField("error"):
            raise HeroframeError(reason_named(job.error.reason), job.error.message)
        return job.result

    def download(self, job_id: str, output: AnyPath, taken: Collection[str] = ()) -> Result:
        """Wait for a job, and write the folder that a local run would: `output / result.folder`."""
        result = self.wait(job_id)
        with new_folder(Path(output)) as folder:
            for uri in files_of(result):
                folder.write(uri, io.BytesIO(self.image(job_id, uri)))
            folder.publish(result, taken)
        return result

    def image(self, job_id: str, uri: str) -> bytes:
        request, call = api.GetImageRequest(id=job_id, uri=uri), self._stub.GetImage
        return self._retrying(
            lambda: b"".join(part.chunk for part in call(request, metadata=self._metadata, timeout=_DEADLINE_SECONDS))
        )

    def retry(self, job_id: str, url: str = "") -> api.Job:
        job: api.Job = self._call(self._stub.RetryJob, api.RetryJobRequest(id=job_id, url=url))
        return job

    def cancel(self, job_id: str) -> api.Job:
        job: api.Job = self._call(self._stub.CancelJob, api.CancelJobRequest(id=job_id))
        return job

    def delete(self, job_id: str) -> None:
        self._call(self._stub.DeleteJob, api.DeleteJobRequest(id=job_id))

    def rank_stills(self, images: Iterable[AnyPath], bundle: str = "") -> list[api.RankedStill]:
        """Best first."""
        stills = [api.Still(name=printable(os.fspath(path)), data=_read(path)) for path in images]
        request = api.RankStillsRequest(stills=stills, bundle=bundle)
        return list(self._call(self._stub.RankStills, request, 10 * _DEADLINE_SECONDS).stills)

    def _call(self, method: Any, request: Any, seconds: float = _DEADLINE_SECONDS) -> Any:
        return self._retrying(lambda: method(request, metadata=self._metadata, timeout=seconds))

    def _retrying(self, call: Callable[[], Answer], first_contact_seconds: float = _FIRST_CONTACT_SECONDS) -> Answer:
        failing_since = None
        while True:
            try:
                answer = call()
            except grpc.RpcError as cause:
                error, failing_since = from_rpc(cause, self._address), failing_since or time.monotonic()
                self._in_touch |= bool(error.retry_seconds)
                patience = (
                    self._patience_seconds if self._in_touch else min(self._patience_seconds, first_contact_seconds)
                )
                passing = error.retry_seconds or error.reason is Reason.SERVICE_UNAVAILABLE
                if not passing or time.monotonic() >= failing_since + patience:
                    raise error from None
                time.sleep(error.retry_seconds or 0.5)
            else:
                self._in_touch = True
                return answer


def _request(submission: Submission) -> api.SubmitJobRequest:
    given: dict[str, Any] = dict(submission)
    details = {name: given.pop(name) for name in JobDetails.__annotations__ if name in given}
    request = api.SubmitJobRequest(options=pick_options(given.pop("count", None), **given), **details)
    # With an id, a call whose answer was lost can be made again.
    request.request_id = request.request_id or uuid.uuid4().hex
    return request


def _job_of(operation: Any) -> api.Job:
    job = api.Job()
    operation.metadata.Unpack(job)
    if operation.HasField("response"):
        operation.response.Unpack(job.result)
    return job


def _read(path: AnyPath) -> bytes:
    with about(path), FileSource(Path(path)).open() as file:
        return file.read()
