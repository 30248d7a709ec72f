"""The gateway's container: the public API, signed URLs, metrics and the reconciler."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import grpc
from aiohttp import web
from google.longrunning import operations_pb2, operations_pb2_grpc
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, generate_latest

from heroframe.api.doors import gateway_door
from heroframe.api.health import is_serving
from heroframe.api.intake import Intake
from heroframe.api.links import Links
from heroframe.api.lookups import Lookups
from heroframe.api.operations import Operations
from heroframe.api.server import Server, cannot_listen, own_address
from heroframe.api.thumbnail_service import ThumbnailService
from heroframe.errors import HeroframeError, Reason
from heroframe.jobs.metrics import PlatformMetrics
from heroframe.jobs.queues import Waker, celery_app
from heroframe.jobs.reconciler import Reconciler
from heroframe.jobs.records import Records
from heroframe.jobs.remote import StageServers
from heroframe.jobs.settings import Settings
from heroframe.jobs.store import Store
from heroframe.serving.child import pause
from heroframe.v1 import thumbnail_service_pb2, thumbnail_service_pb2_grpc

log = logging.getLogger(__name__)


async def serve_gateway(settings: Settings) -> None:
    # These threads wait on Redis and the store; a slow store must not use them all.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(32))
    server, tls = Server(settings, gateway_door(settings), tls=True), _tls(settings)
    records, store, lookups = Records(settings), Store(settings), Lookups(settings.redis())
    waker, stages = Waker(celery_app(settings), records), StageServers(settings, grpc.aio)
    base_url = settings.public_url or f"{'https' if tls else 'http'}://{own_address(settings.host, settings.http_port)}"
    links = Links(base_url, settings.url_seconds, lookups, store)
    jobs = ThumbnailService(
        Intake(settings, records, store, waker), records, lookups, store, links, stages, settings.max_backlog
    )
    server.add(
        thumbnail_service_pb2.DESCRIPTOR.services_by_name["ThumbnailService"],
        thumbnail_service_pb2_grpc.add_ThumbnailServiceServicer_to_server,
        jobs,
    )
    server.add(
        operations_pb2.DESCRIPTOR.services_by_name["Operations"],
        operations_pb2_grpc.add_OperationsServicer_to_server,
        Operations(jobs),
    )
    REGISTRY.register(PlatformMetrics(records, list(settings.all_tenants())))
    reconciler = Reconciler(records, store, waker, settings.allow_networks)

    async with (
        _listening(links.app, settings.host, settings.http_port, tls),
        _listening(_operator_app(server), settings.metrics_host, settings.metrics_port, None),
        server.running(grace_seconds=min(settings.drain_seconds, 5)),
    ):
        reconciler.start()
        # Once the stages have been up, it goes on taking jobs without them: those wait, and nothing is lost.
        stages_seen = False
        while await pause(server.stopping, 1 if server.serving else 0.2):
            stages_seen = stages_seen or all([await is_serving(channel) for channel in stages.channels])
            serving = stages_seen and await _reaches_redis(lookups)
            if serving != server.serving:
                await server.set_health(serving)
                log.info("serving" if serving else "Redis is away", extra={"role": "gateway", "port": settings.port})
        reconciler.stop()


async def _reaches_redis(lookups: Lookups) -> bool:
    try:
        await lookups.find("")
    except HeroframeError:
        return False
    return True


def _tls(settings: Settings) -> ssl.SSLContext | None:
    if not settings.tls_cert:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key)
    except OSError as error:
        message = "HEROFRAME_TLS_CERT and HEROFRAME_TLS_KEY must be a readable PEM certificate and its key"
        raise HeroframeError(Reason.INVALID_SETTING, message) from error
    return context


def _operator_app(server: Server) -> web.Application:
    """Metrics, and health for probes that cannot speak gRPC over TLS."""

    async def health(request: web.Request) -> web.Response:
        return web.Response(status=200 if server.serving else 503)

    async def metrics(request: web.Request) -> web.Response:
        return web.Response(
            body=await asyncio.to_thread(generate_latest), headers={"content-type": CONTENT_TYPE_LATEST}
        )

    app = web.Application()
    app.router.add_get("/metrics", metrics)
    app.router.add_get("/health", health)
    return app


@asynccontextmanager
async def _listening(app: web.Application, host: str, port: int, tls: ssl.SSLContext | None) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)  # An access log would hold signed URLs.
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port, ssl_context=tls).start()
    except OSError as error:
        raise cannot_listen(host, port) from error
    try:
        yield
    finally:
        await runner.cleanup()
