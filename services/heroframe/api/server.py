"""What every server shares: its door, errors with reasons, health, reflection and a drain on SIGTERM."""

import asyncio
import inspect
import logging
import signal
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from types import SimpleNamespace
from typing import Any

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from grpc_status import rpc_status

from heroframe.api.doors import Door
from heroframe.errors import HeroframeError, Reason
from heroframe.jobs.settings import Settings
from heroframe.limits import MAX_REQUEST_BYTES
from heroframe.status import to_status

log = logging.getLogger(__name__)
_OPTIONS = [
    # By default a second server shares the port without a word.
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),
    ("grpc.keepalive_time_ms", 60_000),
]


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def own_address(host: str, port: int) -> str:
    """Where this machine reaches a server of its own that listens on `host`."""
    return address("localhost" if host in ("0.0.0.0", "::") else host, port)


def listen(host: str, port: int) -> socket.socket:
    return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)


def cannot_listen(host: str, port: int) -> HeroframeError:
    return HeroframeError(Reason.INVALID_SETTING, f"cannot listen on {address(host, port)}; is the port in use?")


class Server:
    def __init__(self, settings: Settings, door: Door, *, tls: bool = False) -> None:
        self._settings = settings
        self._door = door
        self._tls = tls
        self._grpc = grpc.aio.server(options=_OPTIONS)
        self._health = health.aio.HealthServicer()
        self._names = [""]
        self.serving = False
        self.stopping = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self.stopping.set)

    def add(self, service: ServiceDescriptor, register: Callable[[Any, Any], None], servicer: object) -> None:
        """The servicer's methods take a request and the caller's tenant."""
        register(
            SimpleNamespace(**{m.name: self._guard(getattr(servicer, m.name)) for m in service.methods}), self._grpc
        )
        self._names.append(service.full_name)

    async def set_health(self, serving: bool) -> None:
        self.serving = serving
        status = health_pb2.HealthCheckResponse.SERVING if serving else health_pb2.HealthCheckResponse.NOT_SERVING
        for name in self._names:
            await self._health.set(name, status)

    @asynccontextmanager
    async def running(self, grace_seconds: float) -> AsyncIterator[None]:
        settings = self._settings
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._grpc)
        reflection.enable_server_reflection(
            [*self._names[1:], health.SERVICE_NAME, reflection.SERVICE_NAME], self._grpc
        )
        await self.set_health(False)
        try:
            if self._tls and settings.tls_key and settings.tls_cert:
                pair = (settings.tls_key.read_bytes(), settings.tls_cert.read_bytes())
                self._grpc.add_secure_port(address(settings.host, settings.port), grpc.ssl_server_credentials([pair]))
            else:
                self._grpc.add_insecure_port(address(settings.host, settings.port))
        except RuntimeError as error:
            raise cannot_listen(settings.host, settings.port) from error
        await self._grpc.start()
        try:
            yield
        finally:
            await self._health.enter_graceful_shutdown()
            await self._grpc.stop(grace_seconds)

    def _guard(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def tenant(context: Any) -> str:
            headers: Mapping[str, str] = dict(context.invocation_metadata())
            return self._door.admit(headers.get("authorization", ""))

        async def unary(request: Any, context: Any) -> Any:
            try:
                return await method(request, tenant(context))
            except Exception as error:
                await _abort(context, error)

        async def streaming(request: Any, context: Any) -> AsyncIterator[Any]:
            try:
                async for response in method(request, tenant(context)):
                    yield response
            except Exception as error:
                await _abort(context, error)

        return streaming if inspect.isasyncgenfunction(method) else unary


def _abort(context: Any, error: Exception) -> Awaitable[None]:
    if not isinstance(error, HeroframeError):
        log.error("unexpected error", exc_info=error)
        error = HeroframeError(Reason.INTERNAL, f"the server failed with {type(error).__name__}")
    aborted: Awaitable[None] = context.abort_with_status(rpc_status.to_status(to_status(error)))
    return aborted
