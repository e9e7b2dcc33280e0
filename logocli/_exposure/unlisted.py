"""Sponsors that nobody listed: unknown logos, counted by the text that was read in them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from rapidfuzz import fuzz, process

from logocli._base import TEXT, UNKNOWN, Array, brand_key
from logocli._exposure.totals import totals_of
from logocli._formats.results.box_table import BoxTable

_MIN_LETTERS = 4
_FREQUENT_TEXTS = 500  # Rarer ones lead no table, so their misreadings need not be found.
_MIN_SIMILARITY, _MISREAD = 75, 72  # Of 100.


@dataclass(slots=True)
class Unlisted:
    """The unknown logos that read as `text`: in how many photos, and when in each video."""

    text: str
    logos: int = 0
    photos: int = 0
    spans: list[tuple[str, float, float]] = field(default_factory=list, repr=False)

    @property
    def seconds(self) -> float:
        """The time on screen. Several logos at once count once."""
        seconds, reached = 0.0, dict[str, float]()
        for video, start, end in sorted(self.spans):
            seconds += max(end - max(start, reached.get(video, 0)), 0)
            reached[video] = max(end, reached.get(video, 0))
        return round(seconds, 3)

    def add(self, other: "Unlisted") -> None:
        self.logos += other.logos
        self.photos += other.photos
        self.spans += other.spans


def count_unlisted(table: BoxTable, rows: Array, totals: dict[str, Unlisted]) -> None:
    """Add those rows that are unknown logos to `totals`, by the `brand_key` of their texts."""
    texts = table.logos.column(TEXT)
    rows = rows[(table.logos.labels[rows] == UNKNOWN) & (texts[rows] != "")]
    keys, numbers = table.text_keys[0], table.text_keys[1][rows]
    for first in np.sort(np.unique(numbers, return_index=True)[1]).tolist():
        totals.setdefault(keys[numbers[first]], Unlisted(str(texts[rows[first]])))
    files = table.photo_files[table.photo_numbers[rows]]
    for pair, counted in totals_of(table, rows, files * len(keys) + numbers).items():
        file, number = divmod(pair, len(keys))
        spans = [(table.file_names[file], span.start, span.end) for span in counted.appearances]
        totals[keys[number]].add(Unlisted("", counted.logos, counted.photos, spans))


def merge_misreadings(totals: Mapping[str, Unlisted]) -> dict[str, Unlisted]:
    """Count a text in video towards a more frequent one, if it is a misreading or a scrap of it."""
    merged: dict[str, Unlisted] = {}
    frequent: list[str] = []
    for key, unlisted in sorted(totals.items(), key=lambda item: (-item[1].logos, -len(item[0]))):
        nearest = _misread_as(key, frequent) if unlisted.spans else None
        if nearest is None and len(frequent) < _FREQUENT_TEXTS:
            frequent.append(key)
        merged.setdefault(nearest or key, Unlisted(unlisted.text)).add(unlisted)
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
