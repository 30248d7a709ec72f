"""Asks a server whether it is serving."""

import grpc
import httpx
from grpc_health.v1 import health_pb2, health_pb2_grpc

from heroframe.channels import DIRECT_OPTIONS

_SECONDS = 3


async def is_serving(channel: grpc.aio.Channel) -> bool:
    try:
        answer = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=_SECONDS)
    except grpc.RpcError:
        return False
    return bool(answer.status == health_pb2.HealthCheckResponse.SERVING)


async def is_healthy(address: str) -> bool:
    """`address` is a gRPC server's, or the plain HTTP URL of a gateway's health."""
    if not address.startswith("http://"):
        async with grpc.aio.insecure_channel(address, DIRECT_OPTIONS) as channel:
            return await is_serving(channel)
    try:
        async with httpx.AsyncClient(trust_env=False, verify=False, timeout=_SECONDS) as client:
            return (await client.get(address)).is_success
    except httpx.HTTPError:
        return False
