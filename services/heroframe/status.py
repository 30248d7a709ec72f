"""Errors as gRPC statuses, and back."""

from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2
from grpc_status import rpc_status

from heroframe.errors import HeroframeError, Reason, invalid

_DOMAIN = "heroframe"
_Code = grpc.StatusCode
_REASONS = {
    _Code.NOT_FOUND: (Reason.NOT_FOUND, Reason.SOURCE_NOT_FOUND),
    _Code.UNAUTHENTICATED: (Reason.UNAUTHENTICATED,),
    _Code.PERMISSION_DENIED: (Reason.NOT_GRANTED, Reason.SOURCE_DENIED, Reason.ADDRESS_NOT_ALLOWED),
    _Code.ALREADY_EXISTS: (Reason.REQUEST_ID_REUSED,),
    _Code.FAILED_PRECONDITION: (
        Reason.WRONG_STATE,
        Reason.SOURCE_CHANGED,
        Reason.MODEL_UNAVAILABLE,
        Reason.OUTPUT_FAILED,
    ),
    _Code.RESOURCE_EXHAUSTED: (Reason.BACKLOG_FULL, Reason.RATE_LIMITED),
    _Code.UNAVAILABLE: (Reason.SERVICE_UNAVAILABLE, Reason.STORE_UNAVAILABLE, Reason.SOURCE_UNAVAILABLE),
    _Code.CANCELLED: (Reason.CANCELLED,),
    _Code.INTERNAL: (Reason.INTERNAL, Reason.WORKER_CRASHED, Reason.DEVICE_UNAVAILABLE),
}
_CODES = {reason: code for code, reasons in _REASONS.items() for reason in reasons}
# gRPC refuses a status past 8 KiB, and a message can quote what the caller sent.
_LONGEST_MESSAGE = 600


def to_status(error: HeroframeError) -> status_pb2.Status:
    code = _CODES.get(error.reason, _Code.INVALID_ARGUMENT)
    status = status_pb2.Status(code=code.value[0], message=error.message[:_LONGEST_MESSAGE])
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=error.reason, domain=_DOMAIN))
    if error.retry_seconds:
        hint = error_details_pb2.RetryInfo()
        hint.retry_delay.FromMilliseconds(round(error.retry_seconds * 1000))
        status.details.add().Pack(hint)
    return status


def from_rpc(error: grpc.RpcError, server: str) -> HeroframeError:
    """The error that the server raised or, where it gave none, what went wrong on the way to `server`."""
    info, hint = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    trailers: Any = error.trailing_metadata()
    for key, value in trailers or ():
        if key == rpc_status.GRPC_DETAILS_METADATA_KEY:
            for detail in status_pb2.Status.FromString(value).details:
                _ = detail.Unpack(info) or detail.Unpack(hint)
    if info.reason:
        return HeroframeError(
            reason_named(info.reason), error.details() or "", hint.retry_delay.ToMilliseconds() / 1000
        )
    if error.code() is _Code.RESOURCE_EXHAUSTED:
        return HeroframeError(Reason.LIMIT_EXCEEDED, error.details() or "")
    if error.code() is _Code.UNIMPLEMENTED:
        return invalid(f"{server} does not serve this part of heroframe's API")
    return HeroframeError(
        Reason.SERVICE_UNAVAILABLE, f"cannot reach {server} ({error.code().name.lower().replace('_', ' ')})"
    )


def reason_named(name: str) -> Reason:
    """A newer server may know reasons that this release does not."""
    return Reason.__members__.get(name, Reason.INTERNAL)
