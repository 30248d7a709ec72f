"""Turns a request into a durable job, or refuses it before anything is stored."""

import asyncio
import hashlib
import logging
import re
import uuid
from collections.abc import AsyncIterator
from contextlib import suppress

from heroframe.errors import HeroframeError, Reason, about, invalid
from heroframe.jobs import steps
from heroframe.jobs.bundles import Bundles
from heroframe.jobs.grants import Grants, check_key, check_prefix, split_s3
from heroframe.jobs.migrations import OLDEST_RENDERABLE
from heroframe.jobs.queues import Waker
from heroframe.jobs.records import Records, no_such_job
from heroframe.jobs.settings import Settings
from heroframe.jobs.store import Store
from heroframe.jobs.webhooks import check_webhook
from heroframe.media.source import shown
from heroframe.options import check_options
from heroframe.results import state_name
from heroframe.runtime.bundle import MANIFEST, Bundle
from heroframe.v1.records_pb2 import JobRecord, Pins
from heroframe.v1.thumbnail_service_pb2 import Job, RenderJobRequest, SubmitJobRequest, UploadHeader, UploadJobRequest
from heroframe.web.network import parse_url

log = logging.getLogger(__name__)
_MOST_LABELS, _LONGEST_TEXT, _LARGEST_REQUEST = 32, 256, 64 << 10
_UPLOAD_IDLE_SECONDS = 120


class Intake:
    def __init__(self, settings: Settings, records: Records, store: Store, waker: Waker) -> None:
        self._settings = settings
        self._records = records
        self._store = store
        self._waker = waker
        self.grants = Grants(settings)
        self._bundles = Bundles(store)
        folders = sorted(settings.bundles_dir.glob(f"*/{MANIFEST}")) if settings.bundles_dir else []
        self._installed = {"default": self._bundles.default} | {
            path.parent.name: Bundle.load(path.parent) for path in folders
        }

    def bundle_version(self, name: str) -> str:
        """The version that the stages can now load."""
        bundle = self._installed.get(name or "default")
        if bundle is None:
            raise invalid(f"no bundle named {name[:64]!r} is installed; use {', '.join(self._installed)}")
        self._bundles.publish(bundle)
        return bundle.version

    def submit(self, request: SubmitJobRequest, tenant: str) -> JobRecord:
        if request.url:
            source = self.check_url(request.url, tenant)
        elif request.path:
            self.grants.media_path(tenant, source := request.path)
        else:
            raise invalid("the request names no url and no path")
        return self._accept(self._draft(request, tenant, source, source))

    def render(self, request: RenderJobRequest, named: JobRecord) -> JobRecord:
        """A job that shares the analysis of `named`, or of the job that `named` shares it with."""

        if named.job.state != Job.STATE_SUCCEEDED:
            message = f"the job is {state_name(named.job)}; only one that has succeeded can be rendered again"
            raise HeroframeError(Reason.WRONG_STATE, message)
        if named.format_version < OLDEST_RENDERABLE:
            raise HeroframeError(
                Reason.WRONG_STATE, "an earlier release analysed this job, with no eye to crops; submit it again"
            )
        again, source = SubmitJobRequest(), self.fresh_source(named, request.url)
        again.CopyFrom(named.request)
        again.options.artwork.CopyFrom(request.artwork)
        again.request_id = request.request_id
        for field in ("webhook", "destination"):
            again.ClearField(field)
            if request.HasField(field):
                getattr(again, field).CopyFrom(getattr(request, field))
        draft = self._draft(again, named.tenant, source, f"render {named.job.id}", named.job.model_version)
        origin = self.keep_analysis(named)
        draft.job.origin_id, draft.origin_folder = origin.job.id, origin.folder
        draft.pins.CopyFrom(named.pins)
        if request.url:
            steps.take_url(draft, request.url, source)
        return self._accept(draft)

    def keep_analysis(self, named: JobRecord) -> JobRecord:
        """The job that analysed this one's movie, whose time starts afresh."""

        def keep(record: JobRecord, now: float) -> None:
            if record.folder != (named.origin_folder or named.folder):
                raise no_such_job()
            steps.keep(record, now, self._records.rules)

        with about("the job that analysed the movie"):
            return self._records.update(named.job.origin_id or named.job.id, keep)[0]

    def fresh_source(self, record: JobRecord, url: str) -> str:
        """How a job shows its source once it is given this URL, which may be empty."""
        if url and not record.request.url:
            raise invalid("only a job that was given a URL can be given a fresh one")
        return self.check_url(url, record.tenant) if url else record.job.source

    def check_url(self, url: str, tenant: str) -> str:
        """The URL as a job shows it."""
        if not url.startswith("s3://"):
            return shown(str(parse_url(url, self._settings.allow_networks)))
        bucket, key = split_s3(url)
        self.grants.bucket(tenant, bucket)
        check_key(key)
        return url

    async def upload(self, parts: AsyncIterator[UploadJobRequest], tenant: str) -> JobRecord:
        header = (await _next_part(parts) or UploadJobRequest()).header
        self._check_header(header)
        draft = await asyncio.to_thread(self._draft, header.job, tenant, header.name or "movie", header.sha256.lower())
        draft.pins.CopyFrom(Pins(copy_key=f"{draft.folder}/source", size_bytes=header.size_bytes))
        if existing := await asyncio.to_thread(self._records.get, draft.job.id):
            return _repeated(existing, draft)
        await asyncio.to_thread(self._records.check_backlog, tenant, draft.job.bulk, self._settings.max_backlog)
        # The folder is litter until a job owns it, so even a gateway that dies leaves nothing behind.
        patience = 2 * self._settings.lease_seconds
        await asyncio.to_thread(self._records.mark_litter, draft.folder, patience)
        keeping = asyncio.create_task(self._keep(draft.folder, patience))
        try:
            try:
                await self._store.put_stream(draft.pins.copy_key, _verified(parts, header), header.size_bytes)
            except BaseException:
                asyncio.get_running_loop().run_in_executor(None, self._abandon, draft.folder)
                raise
            await asyncio.to_thread(self._store.flush, draft.pins.copy_key)
            return await asyncio.to_thread(self._accept, draft)
        finally:
            keeping.cancel()

    def _check_header(self, header: UploadHeader) -> None:
        most = self._settings.max_upload_bytes
        if (
            not re.fullmatch("[0-9a-fA-F]{64}", header.sha256)
            or header.job.WhichOneof("source")
            or len(header.name) > 1024
        ):
            raise invalid("an upload starts with a header that has a sha256 and no url or path")
        if header.size_bytes <= 0:
            raise HeroframeError(Reason.UNREADABLE_MEDIA, "the file is empty")
        if header.size_bytes > most:
            raise HeroframeError(
                Reason.LIMIT_EXCEEDED, f"the upload has {header.size_bytes:,} bytes; the limit is {most:,}"
            )

    async def _keep(self, folder: str, patience: float) -> None:
        while True:
            await asyncio.sleep(patience / 5)
            with suppress(HeroframeError):
                await asyncio.to_thread(self._records.mark_litter, folder, patience, renew=True)

    def _abandon(self, folder: str) -> None:
        with suppress(HeroframeError):
            self._store.remove(folder)

    def _draft(
        self, request: SubmitJobRequest, tenant: str, source: str, identity: str, version: str = ""
    ) -> JobRecord:
        self._check(request, tenant)
        named = hashlib.sha256(f"{tenant}/{request.request_id}".encode()).hexdigest()[:32]
        job = Job(
            id=named if request.request_id else uuid.uuid4().hex,
            external_id=request.external_id,
            labels=request.labels,
            bulk=request.bulk,
            options=request.options,
            source=source,
            model_version=version or self.bundle_version(request.bundle),
        )
        same = SubmitJobRequest()
        same.CopyFrom(request)
        same.url = identity
        fingerprint = hashlib.sha256(same.SerializeToString(deterministic=True)).hexdigest()
        return JobRecord(
            job=job,
            tenant=tenant,
            folder=f"jobs/{job.id}-{uuid.uuid4().hex[:8]}",
            request=request,
            fingerprint=fingerprint,
        )

    def _check(self, request: SubmitJobRequest, tenant: str) -> None:
        texts = [request.request_id, request.external_id, *request.labels, *request.labels.values()]
        if (
            len(request.labels) > _MOST_LABELS
            or max(map(len, texts)) > _LONGEST_TEXT
            or request.ByteSize() > _LARGEST_REQUEST
        ):
            message = f"a job may have {_MOST_LABELS} labels, {_LONGEST_TEXT} characters an id or label, and 64 KiB"
            raise HeroframeError(Reason.LIMIT_EXCEEDED, message)
        check_options(request.options)
        if request.HasField("webhook"):
            check_webhook(request.webhook, self._settings.allow_networks)
        if request.HasField("destination"):
            self.grants.bucket(tenant, request.destination.bucket)
            check_prefix(request.destination.prefix)

    def _accept(self, draft: JobRecord) -> JobRecord:
        record = _repeated(self._records.create(draft, self._settings.max_backlog), draft)
        if record.folder == draft.folder:
            log.info("job accepted", extra={"job_id": record.job.id, "tenant": record.tenant})
            with suppress(HeroframeError):  # The job is safe; the reconciler wakes a worker if this cannot.
                self._waker.wake()
        return record


def _repeated(record: JobRecord, draft: JobRecord) -> JobRecord:
    if record.fingerprint != draft.fingerprint:
        raise HeroframeError(
            Reason.REQUEST_ID_REUSED, f"this request_id belongs to job {record.job.id}, which asked for something else"
        )
    return record


async def _next_part(parts: AsyncIterator[UploadJobRequest]) -> UploadJobRequest | None:
    try:
        return await asyncio.wait_for(anext(parts, None), _UPLOAD_IDLE_SECONDS)
    except TimeoutError:
        raise HeroframeError(
            Reason.UPLOAD_INCOMPLETE, f"the upload sent nothing for {_UPLOAD_IDLE_SECONDS} s"
        ) from None


async def _verified(parts: AsyncIterator[UploadJobRequest], header: UploadHeader) -> AsyncIterator[bytes]:
    """An aborted stream ends just as a whole one does, so only the size and the checksum tell them apart."""
    digest, size = hashlib.sha256(), 0
    while size <= header.size_bytes and (part := await _next_part(parts)) is not None:
        chunk = part.chunk
        digest.update(chunk)
        size += len(chunk)
        yield chunk
    if size != header.size_bytes:
        raise HeroframeError(
            Reason.UPLOAD_INCOMPLETE, f"the upload sent {size:,} bytes, and its header said {header.size_bytes:,}"
        )
    if digest.hexdigest() != header.sha256.lower():
        raise HeroframeError(Reason.UPLOAD_INCOMPLETE, "the upload does not match its SHA-256")
