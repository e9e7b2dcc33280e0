"""Sponsors that nobody listed: unknown logos, counted by the text that was read in them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from rapidfuzz import fuzz, process

from logocli._base import TEXT, UNKNOWN, brand_key
from logocli._exposure.totals import Appearance, add_appearance
from logocli._formats.results.entries import PhotoResult

_MIN_LETTERS = 4
_MIN_SIMILARITY, _MISREAD = 75, 72  # Of 100.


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


def merge_misreadings(totals: Mapping[str, Unlisted]) -> dict[str, Unlisted]:
    """Count a text in video towards a more frequent one, if it is a misreading or a scrap of it."""
    merged: dict[str, Unlisted] = {}
    for key, unlisted in sorted(totals.items(), key=lambda item: (-item[1].logos, -len(item[0]))):
        nearest = _misread_as(key, list(merged)) if unlisted.appearances else None
        if nearest is None:
            merged[key] = unlisted
            continue
        whole = merged[nearest]
        whole.logos += unlisted.logos
        whole.photos += unlisted.photos
        for name, appearances in unlisted.appearances.items():
            both = sorted([*whole.appearances.get(name, ()), *appearances], key=lambda x: x.start)
            whole.appearances[name] = []
            for appearance in both:
                add_appearance(whole.appearances[name], appearance)
    return merged


def _misread_as(key: str, others: list[str]) -> str | None:
    if len(key) < _MIN_LETTERS - 1:
        return None
    if nearest := process.extractOne(key, others, scorer=fuzz.ratio, score_cutoff=_MISREAD):
        return nearest[0]
    long_enough = (other for other in others if min(len(key), len(other)) >= _MIN_LETTERS)
    return next((other for other in long_enough if key in other or other in key), None)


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
