"""A real platform on loopback, for benchmarks and tests."""

import asyncio
import json
import os
import random
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

import httpx
import psutil
import redis
from prometheus_client.parser import text_string_to_metric_families

from heroframe import Client
from heroframe.api.health import is_healthy

Value = TypeVar("Value")
ROLES = ("gateway", "extractor", "scorer", "fuser")
# Below the kernel's own range, and with room for a server that also takes its port plus 10,000.
_PORTS = iter(random.SystemRandom().sample(range(10000, 15000), 2000))


def free_port() -> int:
    for port in _PORTS:
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", port)),
            socket.create_server(("127.0.0.1", port + 10000)),
        ):
            return port
    raise RuntimeError("no port is free")


def until(condition: Callable[[], Value], seconds: float = 90) -> Value:
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > give_up:
            raise TimeoutError(f"still false after {seconds} s: {condition}")
        time.sleep(0.05)
    return value


def healthy(address: str) -> bool:
    return asyncio.run(is_healthy(address))


def environment(**settings: object) -> dict[str, str]:
    values = {
        f"HEROFRAME_{name.upper()}": v if isinstance(v, str) else json.dumps(v, default=str)
        for name, v in settings.items()
    }
    return os.environ | values


class Platform:
    """`heroframe serve`, with `settings` as HEROFRAME_* variables."""

    def __init__(self, folder: Path, variables: dict[str, str] | None = None, **settings: object) -> None:
        self.data = folder / "data"
        self.log = folder / "platform.log"
        self._port, self._metrics_port = free_port(), free_port()
        self.address = f"127.0.0.1:{self._port}"
        self._environment = environment(metrics_port=self._metrics_port, **settings) | (variables or {})
        self._extractors: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        for process in (*self._extractors, self.supervisor):
            process.terminate()
            process.wait(60)

    def start(self) -> None:
        self.supervisor = self._spawn(self._environment, "--port", str(self._port))
        until(
            lambda: self.supervisor.poll() is not None or healthy(f"http://127.0.0.1:{self._metrics_port}/health"), 600
        )
        if self.supervisor.poll() is not None:
            raise RuntimeError(self.log.read_text()[-2000:])

    def add_extractor(self) -> None:
        port = free_port()
        variables = self._environment | {"HEROFRAME_REDIS_URL": self.redis_url, "HEROFRAME_WORKERS": "1"}
        self._extractors.append(self._spawn(variables, "extractor", "--port", str(port)))
        until(lambda: healthy(f"127.0.0.1:{port}"))

    def client(self, key: str | None = None, patience_seconds: float = 90) -> Client:
        return Client(self.address, key, patience_seconds=patience_seconds)

    def port_of(self, name: str) -> int:
        return json.loads((self.data / "ports.json").read_text())[name]

    @property
    def redis_url(self) -> str:
        return f"redis://:{(self.data / 'redis/password').read_text()}@127.0.0.1:{self.port_of('redis')}/0"

    def redis(self) -> redis.Redis:
        return redis.Redis.from_url(self.redis_url)

    def processes(self) -> dict[str, list[psutil.Process]]:
        """Its own descendants, by name: "redis", each role, "ROLE worker" and "ROLE child"."""
        named: dict[str, list[psutil.Process]] = {}
        for process in psutil.Process(self.supervisor.pid).children(recursive=True):
            with suppress(psutil.Error, StopIteration):
                named.setdefault(_name_of(process), []).append(process)
        return named

    def logged(self, message: str, **fields: str) -> list[dict]:
        lines = (
            json.loads(line)
            for line in self.log.read_text().splitlines()
            if line.startswith("{") and line.endswith("}")
        )
        return [line for line in lines if line["message"] == message and fields.items() <= line.items()]

    def metric(self, name: str, **labels: str) -> float:
        families = text_string_to_metric_families(httpx.get(f"http://127.0.0.1:{self._metrics_port}/metrics").text)
        return sum(
            s.value
            for family in families
            for s in family.samples
            if s.name == name and labels.items() <= s.labels.items()
        )

    def stored(self) -> list[Path]:
        """Every file and folder of every job."""
        return [
            Path(top, name) for top, folders, files in os.walk(self.data / "store/jobs") for name in folders + files
        ]

    def _spawn(self, variables: dict[str, str], *arguments: str) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            command = [sys.executable, "-m", "heroframe", "serve", *arguments, "--data-dir", str(self.data)]
            return subprocess.Popen(command, env=variables, stdout=log, stderr=log)


def _name_of(process: psutil.Process) -> str:
    words = " ".join(process.cmdline())
    if "redis-server" in words or "valkey-server" in words:
        return "redis"
    if "billiard" in words or "multiprocessing" in words:
        return _name_of(process.parent()).replace("worker", "child" if "spawn_main" in words else "tracker")
    return next(
        f"{role} worker" if "celery" in words else role
        for role in ROLES
        if f"serve {role}" in words or f"heroframe.{role}" in words
    )
