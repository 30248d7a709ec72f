"""The failures that a user can act on, each with a reason that programs can match."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum, auto


class Reason(StrEnum):
    """Why a request failed. The names are part of the API and never change."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name

    INVALID_OPTION = auto()
    SOURCE_NOT_FOUND = auto()
    SOURCE_DENIED = auto()
    UNREADABLE_MEDIA = auto()
    NO_VIDEO = auto()
    UNSUPPORTED_CODEC = auto()
    ENCRYPTED = auto()
    LIMIT_EXCEEDED = auto()
    DEVICE_UNAVAILABLE = auto()
    MODEL_UNAVAILABLE = auto()
    OUTPUT_FAILED = auto()
    INVALID_SETTING = auto()
    SOURCE_UNAVAILABLE = auto()
    SOURCE_CHANGED = auto()
    ADDRESS_NOT_ALLOWED = auto()
    UPLOAD_INCOMPLETE = auto()
    UNAUTHENTICATED = auto()
    NOT_GRANTED = auto()
    NOT_FOUND = auto()
    REQUEST_ID_REUSED = auto()
    WRONG_STATE = auto()
    BACKLOG_FULL = auto()
    RATE_LIMITED = auto()
    STORE_UNAVAILABLE = auto()
    SERVICE_UNAVAILABLE = auto()
    WEBHOOK_FAILED = auto()
    WORKER_CRASHED = auto()
    CANCELLED = auto()
    INTERNAL = auto()


class HeroframeError(Exception):
    """A failure whose message names the cause in one line."""

    def __init__(self, reason: Reason, message: str, retry_seconds: float = 0) -> None:
        super().__init__(reason, message)
        self.retry_seconds = retry_seconds
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


def encrypted() -> HeroframeError:
    return HeroframeError(Reason.ENCRYPTED, "the video is encrypted (DRM); supply a clear copy")


def invalid(message: str) -> HeroframeError:
    return HeroframeError(Reason.INVALID_OPTION, message)


def source_changed() -> HeroframeError:
    return HeroframeError(Reason.SOURCE_CHANGED, "the movie has changed since it was first read; start again")


@contextmanager
def about(what: object) -> Iterator[None]:
    """Name, in any error, the input that it is about."""
    try:
        yield
    except HeroframeError as error:
        raise HeroframeError(error.reason, f"{what}: {error}", error.retry_seconds) from error
