"""`google.longrunning.Operations`: the same jobs, for clients that know that interface."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from google.longrunning import operations_pb2 as lro
from google.protobuf.empty_pb2 import Empty

from heroframe.api.thumbnail_service import ThumbnailService, to_operation
from heroframe.errors import HeroframeError, Reason, invalid
from heroframe.results import has_ended
from heroframe.v1 import thumbnail_service_pb2 as api

_USUAL_WAIT_SECONDS = 300


@dataclass(frozen=True)
class Operations:
    jobs: ThumbnailService

    async def GetOperation(self, request: lro.GetOperationRequest, tenant: str) -> lro.Operation:
        return to_operation(await self.jobs.GetJob(api.GetJobRequest(id=request.name), tenant))

    async def WaitOperation(self, request: lro.WaitOperationRequest, tenant: str) -> lro.Operation:
        with suppress(TimeoutError):
            async with asyncio.timeout(
                request.timeout.ToMilliseconds() / 1000 if request.HasField("timeout") else _USUAL_WAIT_SECONDS
            ):
                async for _ in self.jobs.lookups.changes(request.name, tenant):
                    pass
        return await self.GetOperation(request, tenant)

    async def ListOperations(self, request: lro.ListOperationsRequest, tenant: str) -> lro.ListOperationsResponse:
        if request.filter:
            raise invalid("operations take no filter; ListJobs does")
        page = await self.jobs.ListJobs(
            api.ListJobsRequest(page_size=request.page_size, page_token=request.page_token), tenant
        )
        return lro.ListOperationsResponse(operations=map(to_operation, page.jobs), next_page_token=page.next_page_token)

    async def CancelOperation(self, request: lro.CancelOperationRequest, tenant: str) -> Empty:
        await self.jobs.CancelJob(api.CancelJobRequest(id=request.name), tenant)
        return Empty()

    async def DeleteOperation(self, request: lro.DeleteOperationRequest, tenant: str) -> Empty:
        """Unlike `DeleteJob`, this must never stop the work."""
        if not has_ended((await self.jobs.lookups.owned(request.name, tenant)).job):
            raise HeroframeError(Reason.WRONG_STATE, "the operation is not done; wait for it, or cancel it first")
        return await self.jobs.DeleteJob(api.DeleteJobRequest(id=request.name), tenant)
