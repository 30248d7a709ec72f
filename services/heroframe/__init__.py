"""heroframe: a movie in, ranked thumbnails out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from heroframe.api.client import Client
    from heroframe.errors import HeroframeError, Reason
    from heroframe.local import frame, pick, score, shots
    from heroframe.v1.result_pb2 import Result

__all__ = ["Client", "HeroframeError", "Reason", "Result", "frame", "pick", "score", "shots"]
_HOMES = {
    "Client": "api.client",
    "HeroframeError": "errors",
    "Reason": "errors",
    "Result": "v1.result_pb2",
    "frame": "local",
    "pick": "local",
    "score": "local",
    "shots": "local",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `heroframe --help` does not load the whole product.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
