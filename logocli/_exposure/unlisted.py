"""Sponsors that nobody listed: unknown logos, counted by the text that was read in them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from rapidfuzz import fuzz

from logocli._base import TEXT, UNKNOWN, brand_key
from logocli._exposure.totals import Appearance, add_appearance
from logocli._formats.results.entries import PhotoResult

_MIN_LETTERS = 4
_MIN_SIMILARITY = 75  # Of 100.


@dataclass(slots=True)
class Unlisted:
    """The unknown logos that read as `text`: in how many photos, and when in each video."""

    text: str
    logos: int = 0
    photos: int = 0
    appearances: dict[str, list[Appearance]] = field(default_factory=dict, repr=False)

    @property
    def seconds(self) -> float:
        """The time on screen. Several logos at once count once."""
        runs = (run for video in self.appearances.values() for run in video)
        return round(sum(run.end - run.start for run in runs), 3)


def count_unlisted(picture: PhotoResult, totals: dict[str, Unlisted]) -> None:
    """Add one picture to `totals`, ignoring case, spaces and punctuation in the texts."""
    found = picture.detections
    texts = found.column(TEXT)
    rows_by_key = defaultdict(list)
    for row in np.flatnonzero((found.labels == UNKNOWN) & (texts != "")).tolist():
        rows_by_key[brand_key(texts[row])].append(row)
    for key, rows in rows_by_key.items():
        unlisted = totals.setdefault(key, Unlisted(str(texts[rows[0]])))
        unlisted.logos += len(rows)
        if picture.timestamp is None:
            unlisted.photos += 1
        else:
            start, end = picture.extent(found[rows])
            appearance = Appearance(start=start, end=end, shot=picture.shot)
            add_appearance(unlisted.appearances.setdefault(picture.name, []), appearance)


def nearest_name(text: str, names: Sequence[str]) -> str | None:
    """Return the listed name that an unknown logo's text may stand for, if any.

    The two are spelt nearly alike, or one begins or ends with the other, or they share a long word.
    """
    key = brand_key(text)

    def similarity(name: str) -> float:
        other = brand_key(name)
        if (length := min(len(key), len(other))) < _MIN_LETTERS:
            return 0
        starts = fuzz.ratio(key[:length], other[:length])
        ends = fuzz.ratio(key[-length:], other[-length:])
        words = max(fuzz.ratio(a, b) for a in _long_words(text) for b in _long_words(name))
        return max(fuzz.ratio(key, other), 0.9 * max(starts, ends, words))

    best = max(names, key=similarity, default=None)
    return best if best and similarity(best) >= _MIN_SIMILARITY else None


def _long_words(text: str) -> list[str]:
    keys = map(brand_key, re.split(r"\W+", text))
    return [brand_key(text), *(key for key in keys if len(key) > _MIN_LETTERS)]
