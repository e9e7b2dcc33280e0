"""Vectors that are compared by their cosine."""

import numpy as np

from logocli._base.arrays import Array, Floats


def unit(rows: Array) -> Floats:
    """Return (..., D) vectors scaled to length 1. A vector of zeros stays as it is."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return (rows / np.maximum(lengths, 1e-9)).astype(np.float32)
