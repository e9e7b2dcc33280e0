"""The deep method's two networks with their outputs kept on disk, to share between measurements."""

import hashlib
import os
import uuid
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from logocli import Floats, Photo, Regions, Registry
from logocli_deep.backbones import networks
from logocli_deep.backbones.embedding import Embedding
from logocli_deep.detector.proposer import HeadProposer

_FOLDER = "LOGOCLI_BENCHMARK_MEMORY"


class RememberingProposer(HeadProposer):
    def propose(self, photo: Photo) -> Regions:
        def compute() -> np.ndarray:
            regions = HeadProposer.propose(self, photo)
            return np.column_stack([regions.boxes, regions.scores])

        table = _remembered(photo, self._identity, compute)
        return Regions(table[:, :4], table[:, 4])

    @cached_property
    def _identity(self) -> bytes:
        return self.options.model_dump_json().encode() + self.state()["out.weight"].tobytes()


class RememberingEmbedding(Embedding):
    def describe(self, photo: Photo, regions: Regions) -> Floats:
        key = self.options.model_dump_json().encode() + regions.boxes.tobytes()
        return _remembered(photo, key, lambda: Embedding.describe(self, photo, regions))

    def describe_text(self, texts: Sequence[str]) -> Floats | None:
        if not networks.reads_text(self.options.backbone):
            return None
        key = repr((self.options.backbone, texts)).encode()
        return _remembered(None, key, lambda: Embedding.describe_text(self, texts))


def remembering_registry(folder: Path) -> Registry:
    """Return the installed plugins, with the two networks remembering in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    os.environ[_FOLDER] = str(folder.resolve())
    registry = Registry.installed()
    registry.plugins |= {cls.name: cls for cls in (RememberingProposer, RememberingEmbedding)}
    return registry


def _remembered(photo: Photo | None, key: bytes, compute: Callable[[], np.ndarray]) -> np.ndarray:
    pixels = photo.shared("digest", lambda: hashlib.sha256(photo.pixels).digest()) if photo else b""
    file = Path(os.environ[_FOLDER], hashlib.sha256(pixels + key).hexdigest()[:32] + ".npy")
    if not file.exists():
        partial = file.with_name(f"{uuid.uuid4().hex}.npy")
        np.save(partial, compute())
        partial.replace(file)
    return np.load(file)
