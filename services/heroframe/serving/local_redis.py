"""A Redis of the platform's own: on loopback, behind a password, and written to disk before it answers."""

import json
import os
import secrets
import shutil
from pathlib import Path

from heroframe.errors import HeroframeError, Reason
from heroframe.serving.child import Child


def start_redis(folder: Path, port: int) -> tuple[Child, str]:
    """The server, and its URL."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if not program:
        message = "neither redis-server nor valkey-server is on PATH; install one, or set HEROFRAME_REDIS_URL"
        raise HeroframeError(Reason.INVALID_SETTING, message)
    folder.mkdir(mode=0o700, exist_ok=True)
    secret, config = folder / "password", folder / "redis.conf"
    if not secret.exists() or not secret.stat().st_size:
        secret.write_text(secrets.token_hex(24))
    options = {
        "bind": "127.0.0.1",
        "port": port,
        "requirepass": secret.read_text(),
        "dir": str(folder),
        "logfile": str(folder / "redis.log"),
        "loglevel": "warning",
        "appendonly": "yes",
        "appendfsync": "always",
        "auto-aof-rewrite-min-size": "16mb",
        "save": "",
        "maxmemory-policy": "noeviction",
    }
    config.write_text("".join(f"{name} {json.dumps(value, ensure_ascii=False)}\n" for name, value in options.items()))
    return Child("redis", [program, str(config)], os.environ), f"redis://:{secret.read_text()}@127.0.0.1:{port}/0"
