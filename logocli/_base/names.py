"""Brand names."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from logocli._base.arrays import Array

BACKGROUND = ""
"""The label of a region that has no brand."""

UNKNOWN = "unknown"
"""The label of a logo whose brand the model cannot name."""


@lru_cache(maxsize=1 << 15)
def brand_key(name: str) -> str:
    """Return what two spellings of one brand share: case, spaces and punctuation are dropped."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    kept = "".join(letter for letter in folded if unicodedata.category(letter)[0] in "LMN")
    return kept or folded.strip()


def are_unknown(labels: Iterable[str]) -> Array:
    """Return which of a user's labels say `unknown`, however it is spelt."""
    return np.array([brand_key(label) == UNKNOWN for label in labels], bool)
