"""Brand names."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from logocli._base.arrays import Array

BACKGROUND = ""
"""The label of a region that has no brand."""

UNKNOWN = "unknown"
"""The label of a logo whose brand the model cannot name."""

_PLUS = re.compile(r"(?<=[\w+])\+(?!\w)|(?<=\w) \+ *$")


@lru_cache(maxsize=1 << 15)
def brand_key(name: str) -> str:
    """Return what two spellings of one brand share: case, spaces and punctuation are dropped.

    A plus that ends a word is kept, since Disney+ is not Disney.
    """
    folded = unicodedata.normalize("NFKC", name).casefold()
    words = _PLUS.split(folded)
    kept = "+".join(
        "".join(x for x in word if unicodedata.category(x)[0] in "LMN") for word in words
    )
    return kept or folded.strip()


def are_unknown(labels: Iterable[str]) -> Array:
    """Return which of a user's labels say `unknown`, however it is spelt."""
    return np.array([brand_key(label) == UNKNOWN for label in labels], bool)
