"""Getting ONNX Runtime onto an NVIDIA GPU, or the reason why not in one line."""

import ctypes
import io
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from tocsin.errors import NoGpuError, TocsinError, installing
from tocsin.inference.sessions import load_onnxruntime
from tocsin.inference.settings import Device
from tocsin.logs import log

CUDA = "CUDAExecutionProvider"
_FATAL = 4


def check_driver() -> None:
    """Quick, and loads none of CUDA's large libraries."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        raise NoGpuError("there is no NVIDIA driver") from None
    if code := driver.cuInit(0):
        raise NoGpuError(f"the NVIDIA driver offers no GPU (its error {code})")


def has_driver() -> bool:
    try:
        check_driver()
    except NoGpuError:
        return False
    return True


def try_gpu[T](device: Device, work: str, load: Callable[[], T | None]) -> T | None:
    """What `load` puts on a GPU, or None where the CPU must do. `work` names it in the log."""
    if device == "cpu":
        return None
    try:
        check_driver()
        loaded = load()
    except (TocsinError, OSError) as lack:  # Offline, only the CPU's graph may be at hand.
        if device == "cuda":
            raise TocsinError(f"Cannot use --device cuda: {str(lack).rstrip('.')}.") from None
        log.info(f"{work} on the CPU: {lack}")
        return None
    if loaded is not None:
        log.info(f"{work} on the GPU")
    return loaded


def open_gpu_session(model: Path | bytes) -> Any:
    """Left alone, ONNX Runtime prints a page of errors and goes on with the CPU."""
    onnxruntime = load_onnxruntime()
    if CUDA not in onnxruntime.get_available_providers():
        raise NoGpuError("this build of ONNX Runtime has no CUDA provider")
    onnxruntime.set_default_logger_severity(_FATAL)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, _FATAL
    options.enable_mem_pattern = False
    try:
        with redirect_stdout(io.StringIO()):
            onnxruntime.preload_dlls()
        session = onnxruntime.InferenceSession(
            model, options, providers=[CUDA], enable_fallback=False
        )
        if CUDA in session.get_providers():
            session.run(None, {"ids": [[0] * 16]})  # Some libraries load only now.
            return session
    except Exception as error:  # Its errors share no base class.
        reason = str(error).strip().partition("\n")[0]
        raise NoGpuError(f"CUDA failed: {reason:.300}") from error
    raise NoGpuError(f"CUDA's libraries did not load. To add them: {installing('cuda')}")
