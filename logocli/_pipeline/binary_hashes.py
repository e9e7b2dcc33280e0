"""A few bytes for each region, by which a search shortlists photos without unpacking them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from logocli._base import TEXT, Array, Features, brand_key
from logocli._plugins import Parts, hashed

BITS = 512


class PhotoHashes(NamedTuple):
    """The `binary_hashes` of a photo's regions, and the `text_key` of each text, one to a line."""

    bits: bytes
    texts: str

    @classmethod
    def of(cls, parts: Parts, features: Features) -> "PhotoHashes":
        texts = dict.fromkeys(map(text_key, features[TEXT].tolist() if TEXT in features else ()))
        has_descriptors = features and any(feature.gives_appearance for feature in parts.features)
        bits = binary_hashes(parts.descriptors(features)).tobytes() if has_descriptors else b""
        return cls(bits, "\n".join(texts))

    @classmethod
    def decode(cls, value: bytes) -> "PhotoHashes":
        texts, _, bits = value.partition(b"\0")
        return cls(bits, texts.decode())

    def encode(self) -> bytes:
        return self.texts.encode() + b"\0" + self.bits


def hashes_key(parts: Parts) -> bytes:
    """Return the cache key of a photo's hashes, which are those of the first round's regions."""
    return hashed("binary hashes", parts.rounds[0].key, parts.features_key)


def text_key(text: str) -> str:
    """Return text as it is compared: without case, accents, spaces or punctuation."""
    plain = "".join(anyascii(char) if char < "\u0370" else char for char in brand_key(text))
    return "".join(filter(str.isalnum, plain))


def binary_hashes(descriptors: Array) -> Array:
    """Return (rows, BITS / 64) sign bits. Few differ where the angle is small (Charikar, 2002)."""
    padded = np.pad(descriptors, ((0, 0), (0, -descriptors.shape[1] % BITS)))
    folded = padded.reshape(len(padded), -1, BITS).sum(axis=1)
    return np.packbits(folded > 0, axis=1).view(np.uint64)


def hamming_distances(photos: Sequence[PhotoHashes], query: Array) -> Array:
    """Return, for each photo, the fewest bits by which any region differs from the query's hash."""
    table = np.frombuffer(b"".join(photo.bits for photo in photos), np.uint64)
    distances = np.bitwise_count(table.reshape(-1, BITS // 64) ^ query).sum(1, np.uint16)
    counts = np.array([len(photo.bits) * 8 // BITS for photo in photos], int)
    least = np.minimum.reduceat(np.append(distances, BITS), np.cumsum(counts) - counts)
    return np.where(counts > 0, least, BITS)
