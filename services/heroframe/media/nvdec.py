"""Decoding on an NVIDIA GPU."""

from functools import cache

import av
from av.codec.hwaccel import HWAccel

# AV_CUDA_USE_PRIMARY_CONTEXT: every decoder of a process shares one context.
_SHARED_CONTEXT = 1


@cache
def accelerator() -> HWAccel | None:
    """None where this process cannot reach NVDEC. A stream that the chip cannot take is decoded on the CPU."""
    try:
        found = HWAccel("cuda", allow_software_fallback=True, flags=_SHARED_CONTEXT)
        found.create(av.Codec("h264", "r"))
    except (av.FFmpegError, RuntimeError, ValueError):
        return None
    return found
