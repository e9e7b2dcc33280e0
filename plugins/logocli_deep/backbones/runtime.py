"""ONNX Runtime sessions on the best device at hand."""

from pathlib import Path
from typing import Any

import lazy_loader

from logocli import thread_count

ort = lazy_loader.load("onnxruntime")

CPU = "CPUExecutionProvider"
_GPUS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")


def open_session(model: Path | bytes) -> Any:
    ort.disable_telemetry_events()  # For a caller that loaded ONNX Runtime before logocli.
    options = ort.SessionOptions()
    options.intra_op_num_threads = thread_count()
    options.log_severity_level = 3
    # Sessions take turns: one that spins while idle would take a core from the next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Input sizes keep changing, and a memory plan for each would only pile up.
    options.enable_mem_pattern = False
    return ort.InferenceSession(model, options, providers=[*gpu_providers(), CPU])


def version() -> str:
    """Return ONNX Runtime's version, under whichever package's name it is installed."""
    return str(ort.__version__)


def gpu_providers() -> list[str]:
    return [name for name in _GPUS if name in ort.get_available_providers()]
