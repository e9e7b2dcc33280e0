"""A few bytes for each region, by which a search passes over most photos without unpacking them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from logocli._base.arrays import Array
from logocli._base.names import brand_key
from logocli._base.regions import TEXT
from logocli._pipeline.extraction import Extraction
from logocli._plugins.parts import Parts

BITS = 512


class Sketch(NamedTuple):
    """The `signs` of the regions' descriptors, and the `text_key` of each text, one to a line."""

    signs: bytes
    texts: str

    @classmethod
    def of(cls, parts: Parts, extraction: Extraction) -> "Sketch":
        features = extraction.features
        texts = dict.fromkeys(map(text_key, features[TEXT].tolist() if TEXT in features else ()))
        shows = len(extraction.regions) and any(one.gives_appearance for one in parts.features)
        return cls(signs(parts.descriptors(features)).tobytes() if shows else b"", "\n".join(texts))

    @classmethod
    def decode(cls, value: bytes) -> "Sketch":
        texts, _, own = value.partition(b"\0")
        return cls(own, texts.decode())

    def encode(self) -> bytes:
        return self.texts.encode() + b"\0" + self.signs


def text_key(text: str) -> str:
    """Return text as it is compared: without case, accents, spaces or punctuation."""
    plain = "".join(anyascii(one) if one < "\u0370" else one for one in brand_key(text))
    return "".join(filter(str.isalnum, plain))


def signs(descriptors: Array) -> Array:
    """Return (rows, BITS / 64) bits. Few differ where the angle is small (Charikar, 2002)."""
    padded = np.pad(descriptors, ((0, 0), (0, -descriptors.shape[1] % BITS)))
    folded = padded.reshape(len(padded), -1, BITS).sum(axis=1)
    return np.packbits(folded > 0, axis=1).view(np.uint64)


def least_distances(sketches: Sequence[Sketch], queries: Array) -> Array:
    """Return, for each sketch, the fewest bits by which a region differs from any query."""
    table = np.frombuffer(b"".join(one.signs for one in sketches), np.uint64).reshape(
        -1, BITS // 64
    )
    each = np.min([np.bitwise_count(table ^ query).sum(1, np.uint16) for query in queries], axis=0)
    counts = np.array([len(one.signs) * 8 // BITS for one in sketches], int)
    least = np.minimum.reduceat(np.append(each, BITS), np.cumsum(counts) - counts)
    return np.where(counts > 0, least, BITS)
