"""One stage's container: its gRPC server, and the Celery worker that calls it."""

import asyncio
import logging
import os
import sys

from heroframe.api import stage_servers
from heroframe.api.doors import stage_door
from heroframe.api.server import Server, own_address
from heroframe.jobs.bundles import Bundles
from heroframe.jobs.queues import queue_of
from heroframe.jobs.settings import PREFIX, Settings
from heroframe.jobs.store import Store
from heroframe.parallel import cores
from heroframe.runtime.device import choose_device
from heroframe.serving.child import Child, pause
from heroframe.v1 import stage_services_pb2, stage_services_pb2_grpc

log = logging.getLogger(__name__)
_NOT_ROOT = "ignore:You're running the worker,ignore:An entry for the specified"
_QUIET = ("--without-gossip", "--without-mingle", "--without-heartbeat")


async def serve_stage(role: str, settings: Settings) -> None:
    door = stage_door(settings)
    settings.redis()
    bundles, server = Bundles(Store(settings)), Server(settings, door)
    servicer: stage_servers.FeatureService | stage_servers.ScoringService | stage_servers.FusionService
    if role == "extractor":
        servicer = stage_servers.FeatureService(bundles, choose_device(settings.device))
    else:
        servicer = (stage_servers.ScoringService if role == "scorer" else stage_servers.FusionService)(bundles)
    name = type(servicer).__name__
    server.add(
        stage_services_pb2.DESCRIPTOR.services_by_name[name],
        getattr(stage_services_pb2_grpc, f"add_{name}Servicer_to_server"),
        servicer,
    )
    async with server.running(grace_seconds=1):
        await asyncio.to_thread(servicer.load)
        worker = _start_worker(role, settings)
        await server.set_health(True)
        log.info("serving", extra={"role": role, "port": settings.port})
        while await pause(server.stopping):
            worker.revive()
        await server.set_health(False)
        # The steps under way still need this server.
        await worker.stop(settings.drain_seconds)


def _start_worker(role: str, settings: Settings) -> Child:
    # Only extractors decode; the other steps take milliseconds.
    children = (settings.workers or cores()) if role == "extractor" else 1
    own = {
        f"{PREFIX}{role.upper()}_ADDRESS": own_address(settings.host, settings.port),
        f"{PREFIX}DATA_DIR": str(settings.data_dir),
    }
    command = [sys.executable, "-P", "-m", "celery", "--quiet", "-A", "heroframe.jobs.worker", "worker", *_QUIET]
    command += ["--queues", queue_of(role), "--concurrency", str(children)]
    # Celery warns about running as root, or as a user with no name, for fear of pickle, which it is set to refuse.
    return Child(f"{role} worker", command, os.environ | own | {"PYTHONWARNINGS": _NOT_ROOT})
