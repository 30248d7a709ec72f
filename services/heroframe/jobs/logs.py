"""Logs: one JSON object a line, on stderr."""

import logging
import re

from pythonjsonlogger.json import JsonFormatter

# Our own messages hold no secret; a library's traceback might quote a signed URL or a password.
_SECRETS = re.compile(r"(?<=://)[^/\s\"@]*@|(?<=[\w/])\?[^\s\"'\\]+")


class _Scrubbed(JsonFormatter):
    def format(self, record: logging.LogRecord) -> str:
        return _SECRETS.sub("", super().format(record))


def log_as_json() -> None:
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger"}
    handler.setFormatter(_Scrubbed(["levelname", "name", "process", "message"], rename_fields=names, timestamp="time"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("heroframe").setLevel(logging.INFO)
    logging.captureWarnings(True)
