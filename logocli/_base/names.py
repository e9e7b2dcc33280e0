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
# The marks of other scripts, such as Japanese voicing and Indic vowels, do make another word.
_ACCENT = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans("đħıłøŧ", "dhilot")


@lru_cache(maxsize=1 << 15)
def brand_key(name: str) -> str:
    """Return what two spellings of one brand share, without case, accents, spaces or punctuation.

    A plus that ends a word is kept, since Disney+ is not Disney.
    """
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", name).casefold())
    folded = unicodedata.normalize("NFC", _ACCENT.sub("", decomposed).translate(_STROKED))
    words = _PLUS.split(folded)
    kept = "+".join(
        "".join(x for x in word if unicodedata.category(x)[0] in "LMN") for word in words
    )
    return kept or folded.strip()


def are_unknown(labels: Iterable[str]) -> Array:
    """Return which of a user's labels say `unknown`, however it is spelt."""
    return np.array([brand_key(label) == UNKNOWN for label in labels], bool)
