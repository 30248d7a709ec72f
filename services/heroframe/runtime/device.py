"""The one place that opens ONNX Runtime sessions, and chooses where they run."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from heroframe.errors import HeroframeError, Reason, invalid

Precision = Literal["int8", "fp16", "fp32"]
DeviceChoice = Literal["auto", "cpu", "cuda"]
_CUDA = "CUDAExecutionProvider"


@dataclass(frozen=True)
class Device:
    name: Literal["cpu", "cuda"]
    precision: Precision

    def open(self, model: Path | bytes, *, strict: bool = False) -> Any:
        """Open a session that runs each call on one thread; callers bring the parallelism.

        `strict` refuses a graph in which any operator would run on the CPU.
        """
        runtime = _runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # An arena keeps every thread's peak for ever.
        options.enable_cpu_mem_arena = False
        options.add_session_config_entry("session.disable_cpu_ep_fallback", str(int(strict)))
        provider = _CUDA if self.name == "cuda" else "CPUExecutionProvider"
        session = runtime.InferenceSession(model, options, providers=[provider], enable_fallback=0)
        # Without a working CUDA the runtime moves to the CPU and says nothing.
        if provider not in session.get_providers():
            raise _no_cuda("the driver or the CUDA 13 libraries did not load")
        return session


CPU = Device("cpu", "int8")
CUDA = Device("cuda", "fp16")


@cache
def choose_device(choice: DeviceChoice) -> Device:
    """`auto` is CUDA when it really works; `cuda` is an error when it does not."""
    if choice not in ("auto", "cpu", "cuda"):
        raise invalid(f"device is {choice!r}; use auto, cpu or cuda")
    runtime = _runtime()
    if choice == "cpu":
        return CPU
    try:
        _try_cuda(runtime)
    except HeroframeError:
        if choice == "cuda":
            raise
        return CPU
    return CUDA


def _try_cuda(runtime: Any) -> None:
    if _CUDA not in runtime.get_available_providers():
        raise _no_cuda("this install has the `cpu` extra; install the `gpu` extra in its place")
    runtime.preload_dlls()
    try:
        CUDA.open(Path(runtime.__file__).parent / "datasets" / "sigmoid.onnx")
    except HeroframeError:
        raise
    except Exception as error:  # The runtime's errors share no narrower base.
        raise _no_cuda(str(error).strip().splitlines()[-1][:200]) from error


def _no_cuda(why: str) -> HeroframeError:
    return HeroframeError(Reason.DEVICE_UNAVAILABLE, f"CUDA is not available: {why}")


@cache
def _runtime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ModuleNotFoundError as error:
        message = "ONNX Runtime is missing: install heroframe[cpu], or heroframe[gpu] for an NVIDIA GPU"
        raise HeroframeError(Reason.DEVICE_UNAVAILABLE, message) from error
    onnxruntime.set_default_logger_severity(4)
    return onnxruntime
