"""A short hash of what each logo looks like, by which a review groups logos without the model.

It is a SimHash (Charikar, 2002): the signs of random projections of a descriptor. The share of
the bits in which two hashes differ estimates the angle between their descriptors, over pi.
"""

import math
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from logocli._base import Array, Features, Floats, Labels

if TYPE_CHECKING:  # A review compares hashes without the plugins.
    from logocli._plugins import Parts

BITS = 256
_DIGITS, _WORDS = BITS // 4, BITS // 64


def appearance_hashes(parts: "Parts", features: Features) -> Labels:
    """Return each row's hash in hexadecimal; an empty text if no feature gives appearance."""
    if not any(feature.gives_appearance for feature in parts.features):
        return np.zeros(len(next(iter(features.values()))), np.str_)
    descriptors = parts.descriptors(features)
    bits = np.packbits(descriptors @ _projection(descriptors.shape[1]) > 0, axis=1)
    return np.array([row.tobytes().hex() for row in bits], np.str_)


def hash_words(hashes: Labels) -> tuple[Array, Array]:
    """Return the (4, N) 64-bit words of N hashes, and which of the N are hashes at all."""
    texts = hashes.tolist()
    is_hash = np.array([len(x) == _DIGITS and not x.strip("0123456789abcdef") for x in texts], bool)
    words = np.zeros((len(texts), _WORDS), np.uint64)
    packed = bytes.fromhex("".join(hashes[is_hash].tolist()))
    words[is_hash] = np.frombuffer(packed, np.uint64).reshape(-1, _WORDS)
    return words.T.copy(), is_hash


def differing_bits(words: Array, query: Array) -> Array:
    """Return the (N,) Hamming distances of (4, N) words from the (4,) words of one hash."""
    return np.bitwise_count(words ^ query[:, None]).sum(axis=0, dtype=np.int16)


def nearest_bits(words: Array, queries: Array) -> Array:
    """Return the (N,) distances of (4, N) words from the nearest of (4, M) others, if any."""
    least = np.full(words.shape[1], BITS, np.int16)
    for query in queries.T:
        np.minimum(least, differing_bits(words, query), out=least)
    return least


def bits_at(cosine: float) -> int:
    """Return the Hamming distance to expect between descriptors at this cosine."""
    return round(BITS * math.acos(cosine) / math.pi)


@cache
def _projection(dimensions: int) -> Floats:
    # Only this older generator promises the same numbers in every version of NumPy.
    return np.random.RandomState(0).standard_normal((dimensions, BITS)).astype(np.float32)
