"""Graphs are built once from a network's safetensors, and kept in the user's cache folder."""

import hashlib
import json
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs
from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from logocli import LogocliError, UsageError
from logocli_deep.backbones import encoders, runtime, weights
from logocli_deep.backbones.graph import Graph, Precision
from logocli_deep.backbones.tuning import UNTUNED, Tuning

CACHE_VARIABLE = "LOGOCLI_CACHE"
_LAYOUT = 1  # Raise this whenever the graphs change.
_TEST_WIDTH = 64

_BUILDERS = {
    ("dinov2", "tokens"): encoders.dino_patches,
    ("dinov2", "embedding"): encoders.dino_embedding,
    ("siglip", "embedding"): encoders.siglip_embedding,
    ("siglip", "text"): encoders.siglip_text,
}


def config(source: str) -> encoders.Config:
    """Return the network's config.json."""
    file = _cached(source, "config.json", lambda: _checked_config(source))
    return json.loads(file.read_bytes())


def graph_file(source: str, output: str, precision: Precision, tuning: Tuning = UNTUNED) -> Path:
    """Return the ONNX file that computes `output`: `tokens`, `embedding` or `text`."""
    settings = config(source)
    builder = _BUILDERS.get((settings["model_type"], output))
    if builder is None:
        raise UsageError(f"{source} gives no {output}: it is a {settings['model_type']} network.")

    def build(tensors: encoders.Tensors) -> bytes:
        print(f"Converting {source} ({output}) for ONNX Runtime, once.", file=sys.stderr)
        return builder(tuning.applied_to(tensors), settings, precision)

    name = f"{output}{tuning.digest}-{precision}.onnx"
    return _cached(source, name, lambda: _from_tensors(source, build))


@cache
def precision(quantised: bool) -> Precision:
    """Return the number format to build graphs in."""
    if not quantised:
        return "fp32"
    # Without VNNI, x86 adds pairs of signed 8-bit products in 16 bits, and these would overflow.
    ones = np.ones((_TEST_WIDTH, _TEST_WIDTH), np.float32)

    def build() -> bytes:
        graph = Graph("int8")
        x = graph.input("x", np.float32, ones.shape)
        return graph.serialise({"y": graph.linear(x, ones, np.zeros(_TEST_WIDTH))})

    # Building even this graph imports ONNX, which would add most of a second to every process.
    session = runtime.open_session(_cached_at(Path(f"overflow-test-{_LAYOUT}.onnx"), build))
    if session.get_providers()[0] != runtime.CPU:
        return "fp32"  # GPU providers would hand the 8-bit layers back to the CPU.
    sums = session.run(None, {"x": ones})[0]
    return "int8" if np.allclose(sums, _TEST_WIDTH, rtol=0.01) else "uint8"


def positions_file(source: str, tuning: Tuning = UNTUNED) -> Path:
    """Return a safetensors file of the image encoder's `positions`, on the grid it learned."""
    family = config(source)["model_type"]

    def build(tensors: encoders.Tensors) -> bytes:
        positions = encoders.position_embeddings(tuning.applied_to(tensors), family)
        return save({"positions": np.ascontiguousarray(positions)})

    name = f"positions{tuning.digest}.safetensors"
    return _cached(source, name, lambda: _from_tensors(source, build))


def digest(source: str) -> str:
    """Return the SHA-256 of the weights, by which a network is known wherever it lies."""
    if source in weights.DIGESTS and weights.local_folder(source) is None:
        return weights.DIGESTS[source]

    def build() -> bytes:
        with weights.fetch(source, "model.safetensors").open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest().encode()

    return _cached(source, "weights.sha256", build).read_text()


def vocabulary_file(source: str) -> Path:
    return _cached(
        source, "spiece.model", lambda: weights.fetch(source, "spiece.model").read_bytes()
    )


def _checked_config(source: str) -> bytes:
    file = weights.fetch(source, "config.json")
    try:
        family = json.loads(file.read_bytes())["model_type"]
    except (ValueError, KeyError, TypeError) as error:
        raise LogocliError(f"{file} is not a network's config.json. Fetch it again.") from error
    if (family, "embedding") not in _BUILDERS:
        raise UsageError(f"{source} is a {family} network. Choose a DINOv2 or a SigLIP.")
    return file.read_bytes()


def _from_tensors(source: str, build: Callable[[encoders.Tensors], bytes]) -> bytes:
    file = weights.fetch(source, "model.safetensors")
    try:
        with safe_open(file, "np") as opened:
            return build(lambda name: opened.get_tensor(name).astype(np.float32, copy=False))
    except SafetensorError as error:
        raise LogocliError(
            f"{file} is damaged or holds another network ({error}). Delete it and fetch it again."
        ) from error


def _cached(source: str, name: str, build: Callable[[], bytes]) -> Path:
    digest = hashlib.sha256(f"{_LAYOUT} {weights.version(source)}".encode()).hexdigest()[:12]
    return _cached_at(Path(f"{Path(source).name}-{digest}", name), build)


def _cached_at(path: Path, build: Callable[[], bytes]) -> Path:
    file = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("logocli")) / path
    if file.exists():
        return file
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{file}.lock"):
            if not file.exists():  # Another first run may have built it while we waited.
                partial = file.with_name(f"{file.name}.partial")
                partial.write_bytes(build())
                partial.replace(file)
    except OSError as error:
        raise LogocliError(
            f"Cannot write {file}: {error.strerror}. Set {CACHE_VARIABLE} to a folder with room."
        ) from error
    return file
