"""A child process that is restarted when it dies, and never outlives its parent."""

import asyncio
import logging
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)
_TETHER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("tether.py")))


class Child:
    def __init__(self, name: str, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self.name = name
        self._command = [*_TETHER, str(os.getpid()), *command]
        self._environment = environment
        self._process = self._start()

    @property
    def gave_up(self) -> bool:
        """Whether it exited with an error of its own, rather than by a signal."""
        return (self._process.poll() or 0) > 0

    def revive(self) -> None:
        if self._process.poll() is not None:
            log.warning("restarting", extra={"child": self.name, "status": self._process.returncode})
            self._kill_group()
            self._process = self._start()

    async def stop(self, grace_seconds: float) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            await asyncio.to_thread(self._process.wait, grace_seconds)
        self._kill_group()
        self._process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        # In a group of its own, Ctrl-C does not reach it before its turn.
        return subprocess.Popen(
            self._command, env=self._environment, stdin=subprocess.DEVNULL, stdout=sys.stderr, process_group=0
        )

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)


async def pause(stopping: asyncio.Event, seconds: float = 0.5) -> bool:
    """Whether to carry on afterwards."""
    with suppress(TimeoutError):
        await asyncio.wait_for(stopping.wait(), seconds)
    return not stopping.is_set()
