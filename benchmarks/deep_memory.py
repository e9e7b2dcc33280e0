"""The deep method's networks with their outputs kept on disk, to share between measurements."""

import hashlib
import os
import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from logocli import Features, Photo, Plugin, Regions, Registry
from logocli_deep.backbones import networks
from logocli_deep.backbones.embedding import Embedding
from logocli_deep.detector.proposer import HeadProposer
from logocli_deep.text.feature import Text
from logocli_deep.text.proposer import WordProposer

_FOLDER = "LOGOCLI_BENCHMARK_MEMORY"


class _Remembering(Plugin):
    def propose(self, photo: Photo) -> Regions:
        def compute() -> dict[str, np.ndarray]:
            regions = super(_Remembering, self).propose(photo)
            return {"boxes": regions.boxes, "scores": regions.scores}

        return Regions(**self._remembered(_digest(photo), compute))

    def describe(self, photo: Photo, regions: Regions) -> Features:
        key, describe = _digest(photo) + regions.boxes.tobytes(), super().describe
        return Features(self._remembered(key, lambda: describe(photo, regions)))

    def _remembered(self, key: bytes, compute: Callable[[], Mapping]) -> dict[str, np.ndarray]:
        name = hashlib.sha256(self._identity + key).hexdigest()[:32]
        file = Path(os.environ[_FOLDER], f"{self.name}-{name}.npz")
        if not file.exists():
            partial = file.with_name(f"{uuid.uuid4().hex}.npz")
            np.savez(partial, **compute())
            partial.replace(file)
        with np.load(file) as arrays:
            return dict(arrays)

    @cached_property
    def _identity(self) -> bytes:
        learned = self.state().get("out.weight", np.empty(0))
        return self.options.model_dump_json().encode() + learned.tobytes()


class RememberingHead(_Remembering, HeadProposer):
    pass


class RememberingWords(_Remembering, WordProposer):
    pass


class RememberingText(_Remembering, Text):
    pass


class RememberingEmbedding(_Remembering, Embedding):
    def describe_text(self, texts: Sequence[str]) -> Features | None:
        if not networks.reads_text(self.options.backbone):
            return None
        key, place = repr(texts).encode(), super().describe_text
        return Features(self._remembered(key, lambda: place(texts)))


def remembering_registry(folder: Path) -> Registry:
    """Return the installed plugins, with the networks remembering in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    os.environ[_FOLDER] = str(folder.resolve())
    registry = Registry.installed()
    remembering = RememberingHead, RememberingWords, RememberingText, RememberingEmbedding
    registry.plugins |= {cls.name: cls for cls in remembering}
    return registry


def _digest(photo: Photo) -> bytes:
    return photo.shared("digest", lambda: hashlib.sha256(photo.pixels).digest())
