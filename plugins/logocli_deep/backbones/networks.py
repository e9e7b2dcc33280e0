"""The pretrained networks, ready to run."""

import math
import string
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
from anyascii import anyascii
from safetensors.numpy import load_file
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from logocli import Array, Floats, Pixels
from logocli_deep.backbones import graph_cache, runtime
from logocli_deep.backbones.tuning import UNTUNED, Tuning

_TEXT_BATCH = 16
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_text_embeddings: dict[Path, dict[str, Floats]] = {}  # By graph file, then by text.


class ImageEncoder:
    """A vision transformer for pictures whose sides are any multiple of `patch`."""

    def __init__(self, source: str, output: str, quantised: bool, tuning: Tuning = UNTUNED) -> None:
        graph_file, positions_file = prepare_image_encoder(source, output, quantised, tuning)
        self._session = runtime.open_session(graph_file)
        self.patch = math.isqrt(self._session.get_inputs()[0].shape[2] // 3)
        learned = load_file(positions_file)["positions"]
        side = math.isqrt(len(learned))
        self._grid = learned.reshape(side, side, -1)
        self._positions = lru_cache(maxsize=8)(self._interpolate_positions)

    def __call__(self, images: Pixels) -> list[Floats]:
        """Return the graph's outputs for (batch, height, width, 3) RGB pictures."""
        count, height, width, _ = images.shape
        rows, columns = height // self.patch, width // self.patch
        patches = images.reshape(count, rows, self.patch, columns, -1).swapaxes(2, 3)
        patches = patches.reshape(count, rows * columns, -1).astype(np.float32)
        inputs = {"patches": patches, "positions": self._positions(rows, columns)}
        return self._session.run(None, inputs)

    def _interpolate_positions(self, rows: int, columns: int) -> Array:
        side = len(self._grid)
        # Resizing the identity gives the weights of bicubic interpolation along one axis.
        row_weights, column_weights = (
            cv2.resize(np.eye(side, dtype=np.float32), (side, count), interpolation=cv2.INTER_CUBIC)
            for count in (rows, columns)
        )
        # More threads would round differently, and 8-bit layers turn that into other scores.
        with threadpool_limits(1):
            resized = column_weights @ np.tensordot(row_weights, self._grid, 1)
        return resized.reshape(rows * columns, -1)


@cache
def image_encoder(
    source: str, output: str, quantised: bool, tuning: Tuning = UNTUNED
) -> ImageEncoder:
    """Return the encoder, loaded once in each process."""
    return ImageEncoder(source, output, quantised, tuning)


def prepare_image_encoder(
    source: str, output: str, quantised: bool, tuning: Tuning = UNTUNED
) -> tuple[Path, Path]:
    """Download and convert the encoder. Return the files of its graph and its positions."""
    graph_file = graph_cache.graph_file(source, output, graph_cache.precision(quantised), tuning)
    return graph_file, graph_cache.positions_file(source, tuning)


def embed_texts(source: str, texts: Sequence[str]) -> Floats:
    """Return (texts, width) SigLIP embeddings. The encoder is large, so it is not kept loaded."""
    graph_file = graph_cache.graph_file(source, "text", "fp32")
    cached = _text_embeddings.setdefault(graph_file, {})
    if new := sorted(set(texts) - set(cached)):
        session = runtime.open_session(graph_file)
        ids = token_ids(source, new, session.get_inputs()[0].shape[1])
        starts = range(0, len(new), _TEXT_BATCH)
        for start in tqdm(starts, "Reading names", leave=False, disable=None, delay=2):
            batch = slice(start, start + _TEXT_BATCH)
            cached.update(zip(new[batch], session.run(None, {"ids": ids[batch]})[0], strict=True))
    return np.array([cached[text] for text in texts])


def token_ids(source: str, texts: Sequence[str], length: int) -> np.ndarray:
    """Tokenise as SigLIP was trained: lower case, no punctuation, padded with the end token."""
    from sentencepiece import SentencePieceProcessor

    tokeniser = SentencePieceProcessor(model_proto=graph_cache.vocabulary_file(source).read_bytes())
    ids = np.full((len(texts), length), tokeniser.eos_id(), np.int64)
    for row, text in zip(ids, texts, strict=True):
        # Scripts outside the vocabulary would all be the unknown token, so transliterate them.
        words = (
            anyascii(word) if tokeniser.unk_id() in tokeniser.encode(word) else word
            for word in text.lower().split()
        )
        plain = " ".join(" ".join(words).lower().translate(_NO_PUNCTUATION).split())
        tokens = tokeniser.encode(plain)[: length - 1]
        row[: len(tokens)] = tokens
    return ids


def width(source: str) -> int:
    """Return the length of the image encoder's tokens."""
    return int(load_file(graph_cache.positions_file(source))["positions"].shape[1])


def fingerprint(source: str, quantised: bool) -> str:
    """Return a cache key of an image encoder: its weights, precision and runtime version."""
    return f"{graph_cache.digest(source)} {graph_cache.precision(quantised)} {runtime.version()}"
