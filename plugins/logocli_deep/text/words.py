"""Dividing a line's letters into words, also where a row of boards was read without spaces."""

import re
from itertools import pairwise

import numpy as np

from logocli import Array

HAN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
"""Chinese and Japanese characters, which are written without spaces."""

_WIDE_GAP = 2.3  # In steps from one letter to the next.
_MIN_AUTOCORRELATION = 0.8  # "COCACOLA" repeats itself by 0.75.
_MAX_PERIOD = 16


def split_words(text: str, centres: Array) -> list[slice]:
    """Return the words of a line. `centres` are the places of its characters along it."""
    non_spaces = [index for index, letter in enumerate(text) if not letter.isspace()]
    if not non_spaces:
        return []
    steps = np.diff(centres[non_spaces])
    is_wide = steps > _WIDE_GAP * np.median(steps) if len(steps) else []
    # "G U E S S" is one word.
    is_spaced_out = len(non_spaces) > 2 and len(text.split()) > 0.7 * len(non_spaces)
    starts = [
        after
        for (before, after), wide in zip(pairwise(non_spaces), is_wide, strict=True)
        if wide or (after > before + 1 and not is_spaced_out)
    ]
    cuts = []
    for start, end in pairwise([non_spaces[0], *starts, len(text)]):
        repeats = _repeat_starts(text[start:end].rstrip(), centres[start:end])
        cuts += [start, *(start + cut for cut in repeats)]
    ends = (start + len(text[start:end].rstrip()) for start, end in pairwise([*cuts, len(text)]))
    return list(map(slice, cuts, ends))


def spelt_out(name: str) -> str:
    """Return "Disney+" as "Disney plus", so that it differs from "Disney" without punctuation."""
    return re.sub(r"(?<=[^\W\d])\+(?!\w)", " plus", name)


def length_in_words(word: str) -> float:
    """Return 1, or more for a run of Chinese, where a word has two or three characters."""
    return max(1, len(HAN.findall(word)) / 2.5)


def _repeat_starts(word: str, centres: Array) -> list[int]:
    """Return where each further copy starts, in a word such as "NEXYONEXYONEX"."""
    letters = np.array([letter.lower() for letter in word])
    shortest = 2 if HAN.search(word) else 3
    for period in range(shortest, min(len(word) - shortest, _MAX_PERIOD) + 1):
        if (
            " " not in word
            and np.mean(letters[period:] == letters[:-period]) >= _MIN_AUTOCORRELATION
        ):
            # Copies stand further apart than letters do, and most often the first is whole.
            steps = np.diff(centres[: len(word)])
            gaps = [steps[phase::period].mean() for phase in range(period)]
            gaps[-1] *= 1.3
            return list(range(int(np.argmax(gaps)) + 1, len(word), period))
    return []
