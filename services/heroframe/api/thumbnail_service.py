"""`ThumbnailService`: the public API."""

import asyncio
import base64
import io
import zlib
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath
from typing import BinaryIO

import grpc
from google.longrunning.operations_pb2 import Operation
from google.protobuf.empty_pb2 import Empty

from heroframe.api.intake import Intake
from heroframe.api.links import Links, result_key
from heroframe.api.lookups import Lookups
from heroframe.errors import HeroframeError, Reason, invalid
from heroframe.finding import SUFFIXES, whole_movies
from heroframe.jobs import indexes, steps
from heroframe.jobs.grants import check_prefix, split_s3
from heroframe.jobs.records import Records
from heroframe.jobs.remote import StageServers
from heroframe.jobs.store import Store, content_type, source_errors
from heroframe.limits import MAX_MANIFEST_BYTES, MAX_STILLS
from heroframe.media.source import is_hidden
from heroframe.results import has_ended, state_name
from heroframe.status import from_rpc, reason_named, to_status
from heroframe.v1 import stage_services_pb2 as stages
from heroframe.v1 import thumbnail_service_pb2 as api
from heroframe.v1.records_pb2 import JobRecord

_USUAL_PAGE, _LARGEST_PAGE = 50, 1000
_STILLS_SECONDS = 600


def to_operation(job: api.Job) -> Operation:
    """It takes the job's result away."""
    operation = Operation(name=job.id, done=has_ended(job))
    if job.HasField("result"):
        operation.response.Pack(job.result)
        job.ClearField("result")
    elif job.HasField("error"):
        operation.error.CopyFrom(to_status(HeroframeError(reason_named(job.error.reason), job.error.message)))
    operation.metadata.Pack(job)
    return operation


@dataclass(frozen=True)
class ThumbnailService:
    intake: Intake
    records: Records
    lookups: Lookups
    store: Store
    links: Links
    stage_servers: StageServers
    max_backlog: int

    async def shown(self, record: JobRecord) -> api.Job:
        record.job.image_urls.update(await self.links.urls(record))
        return record.job

    async def SubmitJob(self, request: api.SubmitJobRequest, tenant: str) -> Operation:
        return to_operation(await self.shown(await asyncio.to_thread(self.intake.submit, request, tenant)))

    async def UploadJob(self, parts: AsyncIterator[api.UploadJobRequest], tenant: str) -> Operation:
        return to_operation(await self.shown(await self.intake.upload(aiter(parts), tenant)))

    async def RenderJob(self, request: api.RenderJobRequest, tenant: str) -> Operation:
        named = await self.lookups.owned(request.id, tenant)
        return to_operation(await self.shown(await asyncio.to_thread(self.intake.render, request, named)))

    async def GetJob(self, request: api.GetJobRequest, tenant: str) -> api.Job:
        return await self.shown(await self.lookups.owned(request.id, tenant))

    async def WatchJob(self, request: api.WatchJobRequest, tenant: str) -> AsyncIterator[api.Job]:
        async for record in self.lookups.changes(request.id, tenant):
            yield await self.shown(record)

    async def ListJobs(self, request: api.ListJobsRequest, tenant: str) -> api.ListJobsResponse:
        if request.page_size < 0:
            raise invalid("page_size must not be negative")
        size = min(request.page_size or _USUAL_PAGE, _LARGEST_PAGE)
        keys = indexes.list_keys(tenant, request.state, request.external_id, request.labels)
        mark = zlib.crc32(repr(sorted(keys)).encode())
        pages = self.records.page(keys, _read_token(request.page_token, mark), size + 1)
        found = await asyncio.to_thread(list, islice(pages, size + 1))
        for record in found:
            record.job.ClearField("result")
        token = (
            base64.urlsafe_b64encode(f"{found[size - 1].sequence}:{mark}".encode()).decode()
            if len(found) > size
            else ""
        )
        return api.ListJobsResponse(jobs=[record.job for record in found[:size]], next_page_token=token)

    async def RetryJob(self, request: api.RetryJobRequest, tenant: str) -> api.Job:
        named = await self.lookups.owned(request.id, tenant)
        shown = self.intake.fresh_source(named, request.url)
        if named.job.origin_id:
            await asyncio.to_thread(self.intake.keep_analysis, named)

        def retry(record: JobRecord, now: float) -> None:
            if record.job.state not in (api.Job.STATE_FAILED, api.Job.STATE_CANCELLED):
                raise HeroframeError(
                    Reason.WRONG_STATE,
                    f"the job is {state_name(record.job)}; only a failed or cancelled one can be retried",
                )
            self.records.check_backlog(tenant, record.job.bulk, self.max_backlog)
            if request.url:
                steps.take_url(record, request.url, shown)
            record.retries += 1
            steps.begin(record, now)

        return (await asyncio.to_thread(self.records.update, request.id, retry))[0].job

    async def CancelJob(self, request: api.CancelJobRequest, tenant: str) -> api.Job:
        await self.lookups.owned(request.id, tenant)
        record, _ = await asyncio.to_thread(
            self.records.update, request.id, lambda r, now: steps.cancel(r, now, self.records.rules)
        )
        return await self.shown(record)

    async def DeleteJob(self, request: api.DeleteJobRequest, tenant: str) -> Empty:
        record = await self.lookups.owned(request.id, tenant)
        await asyncio.to_thread(self.records.remove, request.id)
        with suppress(HeroframeError):  # The folder is litter now, so the reconciler finishes what this cannot.
            await asyncio.to_thread(self.store.remove, record.folder)
        return Empty()

    async def GetImage(self, request: api.GetImageRequest, tenant: str) -> AsyncIterator[api.GetImageResponse]:
        key = result_key(await self.lookups.owned(request.id, tenant), request.uri)
        async for chunk in self.store.stream(key, 0, await self.store.size_of(key)):
            yield api.GetImageResponse(chunk=chunk, content_type=content_type(request.uri))

    async def ListMovies(self, request: api.ListMoviesRequest, tenant: str) -> AsyncIterator[api.ListMoviesResponse]:
        name, prefix = split_s3(request.url)
        bucket = self.intake.grants.bucket(tenant, name)
        check_prefix(prefix)

        def read(key: str) -> BinaryIO:
            with source_errors(name):
                return io.BytesIO(bucket.get_range(key, start=0, length=MAX_MANIFEST_BYTES).to_bytes())

        versions: dict[str, str] = {}
        with source_errors(name):
            async for batch in bucket.list(prefix.strip("/") or None, chunk_size=_LARGEST_PAGE):
                paths = ((PurePosixPath(item["path"]).relative_to(prefix.strip("/")), item) for item in batch)
                found = (item for path, item in paths if path.suffix.lower() in SUFFIXES and not is_hidden(path))
                versions |= {item["path"]: item["e_tag"] or "" for item in found}
        keys = await asyncio.to_thread(whole_movies, list(versions), read)
        for start in range(0, len(keys), _LARGEST_PAGE):
            page = keys[start : start + _LARGEST_PAGE]
            yield api.ListMoviesResponse(
                movies=[api.StoredMovie(url=f"s3://{name}/{key}", version=versions[key]) for key in page]
            )

    async def RankStills(self, request: api.RankStillsRequest, tenant: str) -> api.RankStillsResponse:
        if not 0 < len(request.stills) <= MAX_STILLS:
            reason = Reason.LIMIT_EXCEEDED if request.stills else Reason.INVALID_OPTION
            raise HeroframeError(reason, f"there are {len(request.stills)} stills; send 1 to {MAX_STILLS}")
        version, servers = await asyncio.to_thread(self.intake.bundle_version, request.bundle), self.stage_servers
        call = {"metadata": servers.metadata, "timeout": _STILLS_SECONDS}
        images = [stages.ImageInput(file=still.data) for still in request.stills]
        try:
            seen = await servers.features.Describe(stages.DescribeRequest(images=images, model_version=version), **call)
            scored = await servers.scoring.Score(
                stages.ScoreRequest(features=seen.features, model_version=version), **call
            )
            fused = await servers.fusion.Fuse(stages.FuseRequest(scores=scored.scores, model_version=version), **call)
        except grpc.RpcError as error:
            raise from_rpc(error, "a stage server") from error
        stills = [
            api.RankedStill(
                index=i, name=request.stills[i].name, score=fused.scores[i], system_scores=scored.scores[i].values
            )
            for i in fused.ranking
        ]
        return api.RankStillsResponse(stills=stills, model_version=version)


def _read_token(token: str, mark: int) -> float:
    if not token:
        return float("inf")
    with suppress(ValueError):
        sequence, given = map(int, base64.urlsafe_b64decode(token).split(b":"))
        if given == mark:
            return sequence
    raise invalid("page_token is not from a list with these filters")
