"""`heroframe serve`: every role on this machine, each restarted when it dies."""

import asyncio
import json
import logging
import os
import random
import secrets
import signal
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from heroframe.api.doors import gateway_door
from heroframe.api.health import is_healthy
from heroframe.api.server import address, cannot_listen, listen
from heroframe.errors import HeroframeError, Reason
from heroframe.jobs.queues import WORKER_ROLES
from heroframe.jobs.settings import PREFIX, Settings
from heroframe.serving.child import Child, pause
from heroframe.serving.local_redis import start_redis

log = logging.getLogger(__name__)
# Below the range that the kernel hands to outgoing connections, which could take a port during a restart.
_SPARE_PORTS = range(15000, 30000)


async def serve_all(settings: Settings) -> None:
    gateway_door(settings)
    stopping, folder = asyncio.Event(), settings.data_dir.resolve()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with AsyncExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / "lock", timeout=3))
        except Timeout:
            raise HeroframeError(
                Reason.INVALID_SETTING, f"another platform is using {folder}; give this one its own --data-dir"
            ) from None
        except OSError as error:
            raise HeroframeError(
                Reason.INVALID_SETTING, f"cannot use the data folder {folder}: {error.strerror}"
            ) from error
        if not _is_free(settings.host, settings.port):
            raise cannot_listen(settings.host, settings.port)
        ports = _choose_ports(folder / "ports.json", settings)
        children: list[Child] = []
        if settings.redis_url:
            redis_url = settings.redis()
        else:
            redis, redis_url = start_redis(folder / "redis", ports["redis"])
            children.append(redis)
            stack.push_async_callback(redis.stop, 10)
        roles = _start_roles(settings, ports, redis_url)
        stack.push_async_callback(lambda: asyncio.gather(*(role.stop(settings.drain_seconds + 3) for role in roles)))
        await _supervise(children + roles, stopping, settings, ports)


def _start_roles(settings: Settings, ports: dict[str, int], redis_url: str) -> list[Child]:
    shared = {
        "REDIS_URL": redis_url,
        "DATA_DIR": settings.data_dir.resolve(),
        "SERVICE_KEY": settings.service_key.get_secret_value() if settings.service_key else secrets.token_hex(24),
        **{f"{role.upper()}_ADDRESS": f"127.0.0.1:{ports[role]}" for role in WORKER_ROLES},
    }
    own: dict[str, dict[str, object]] = {role: {"HOST": "127.0.0.1", "PORT": ports[role]} for role in WORKER_ROLES}
    own["gateway"] = {"PORT": settings.port, "HTTP_PORT": ports["http"], "METRICS_PORT": ports["metrics"]}
    return [
        Child(
            role,
            [sys.executable, "-P", "-m", "heroframe", "serve", role],
            os.environ | {PREFIX + k: str(v) for k, v in (shared | values).items()},
        )
        for role, values in own.items()
    ]


async def _supervise(children: list[Child], stopping: asyncio.Event, settings: Settings, ports: dict[str, int]) -> None:
    operator = f"http://{address(settings.metrics_host, ports['metrics'])}"
    while await pause(stopping, 0.2) and not await is_healthy(f"{operator}/health"):
        # One that was killed is started again; one that gave up would only give up again.
        if failed := next((child for child in children if child.gave_up), None):
            raise HeroframeError(Reason.INVALID_SETTING, f"the {failed.name} could not start")
        for child in children:
            child.revive()
    if not stopping.is_set():
        log.info("ready", extra={"address": address(settings.host, settings.port), "metrics": f"{operator}/metrics"})
    while await pause(stopping):
        for child in children:
            child.revive()


def _choose_ports(memory: Path, settings: Settings) -> dict[str, int]:
    """The same as last time where they are free, so that signed URLs outlast a restart."""
    last = json.loads(memory.read_bytes()) if memory.exists() else {}
    ports = {
        name: getattr(settings, f"{name}_port")
        for name in ("http", "metrics")
        if f"{name}_port" in settings.model_fields_set
    }
    for name in ("http", "metrics", "redis", *WORKER_ROLES):
        offers = [last.get(name), *random.sample(_SPARE_PORTS, 100)]
        taken = {settings.port, *ports.values()}
        ports.setdefault(
            name, next(port for port in offers if port and port not in taken and _is_free(settings.host, port))
        )
    draft = memory.with_suffix(".partial")
    draft.write_text(json.dumps(ports))
    draft.replace(memory)
    return ports


def _is_free(host: str, port: int) -> bool:
    try:
        listen(host, port).close()
    except OSError:
        return False
    return True
