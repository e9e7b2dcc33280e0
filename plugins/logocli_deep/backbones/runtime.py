"""ONNX Runtime sessions on the best device at hand."""

from functools import cache
from pathlib import Path
from typing import Any

import lazy_loader
import numpy as np

from logocli import thread_count
from logocli_deep.backbones.graph import Graph, Precision

ort = lazy_loader.load("onnxruntime")

_CPU = "CPUExecutionProvider"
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
    return ort.InferenceSession(model, options, providers=[*gpu_providers(), _CPU])


def version() -> str:
    """Return ONNX Runtime's version, under whichever package's name it is installed."""
    return str(ort.__version__)


def gpu_providers() -> list[str]:
    return [name for name in _GPUS if name in ort.get_available_providers()]


@cache
def precision(quantised: bool) -> Precision:
    """Return the number format to build graphs in."""
    if not quantised:
        return "fp32"
    # Without VNNI, x86 adds pairs of signed 8-bit products in 16 bits, and these would overflow.
    width = 64
    graph = Graph("int8")
    x = graph.input("x", np.float32, [width, width])
    ones = np.ones((width, width), np.float32)
    session = open_session(graph.serialise({"y": graph.linear(x, ones, np.zeros(width))}))
    if session.get_providers()[0] != _CPU:
        return "fp32"  # GPU providers would hand the 8-bit layers back to the CPU.
    return "int8" if np.allclose(session.run(None, {"x": ones})[0], width, rtol=0.01) else "uint8"
