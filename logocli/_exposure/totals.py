"""How much each brand is seen: totals for photos, and appearances in video."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np

from logocli._base import UNKNOWN, Array
from logocli._exposure.sightings import Sightings, runs_of, sightings_of
from logocli._formats.rate_card import RateCard
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import PhotoResult

_PICTURES_AT_ONCE = 2000


@dataclass
class _Sums:
    photos: int = 0
    frames: int = 0
    logos: int = 0
    score_sum: float = 0.0
    share_sum: float = 0.0
    centrality_sum: float = 0.0
    photo_share_sum: float = 0.0
    photo_centrality_sum: float = 0.0

    @property
    def mean_score(self) -> float:
        return self.score_sum / max(self.logos, 1)

    @property
    def mean_share(self) -> float:
        """The share of the picture that the brand covers: in its frames, or else in its photos."""
        return self._mean(self.share_sum, self.photo_share_sum)

    @property
    def mean_centrality(self) -> float:
        """The mean over the same pictures: 1 at the centre of the picture, and 0 in a corner."""
        return self._mean(self.centrality_sum, self.photo_centrality_sum)

    def _mean(self, in_frames: float, in_photos: float) -> float:
        return in_frames / self.frames if self.frames else in_photos / max(self.photos, 1)

    def _add(self, other: "_Sums") -> None:
        for name in _SUMS:
            setattr(self, name, getattr(self, name) + getattr(other, name))


_SUMS = [member.name for member in fields(_Sums)]


@dataclass
class Appearance(_Sums):
    """An unbroken time on screen within one shot, from `start` to `end` seconds."""

    start: float = 0.0
    end: float = 0.0
    shot: int | None = None
    weighted_seconds: float = 0.0


@dataclass
class Totals(_Sums):
    """One brand's `photos`, video `frames`, `logos` and appearances."""

    appearances: list[Appearance] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        """The time on screen. Several logos at once count once."""
        return round(sum(span.end - span.start for span in self.appearances), 3)

    @property
    def weighted_seconds(self) -> float:
        """The time on screen, with each moment weighted by its size and its centrality."""
        return round(sum(span.weighted_seconds for span in self.appearances), 3)


def shares_of_seconds(totals: Mapping[str, Totals]) -> dict[str, float]:
    """Return each brand's share of all the named brands' seconds."""
    seconds = {brand: total.seconds for brand, total in totals.items() if brand != UNKNOWN}
    whole = sum(seconds.values()) or 1
    return {brand: duration / whole for brand, duration in seconds.items()}


def totals_by_file(
    photos: Iterable[PhotoResult], min_score: float | None = None
) -> Iterator[tuple[str, dict[str, Totals]]]:
    """Yield each file's totals by brand. A video's frames must be together and in order."""
    for table in tables_of_files(photos, candidates=min_score is not None):
        rows = np.flatnonzero(table.logos.scores >= (-np.inf if min_score is None else min_score))
        yield from table_totals_by_file(table, rows).items()


def tables_of_files(photos: Iterable[PhotoResult], candidates: bool = False) -> Iterator[BoxTable]:
    """Yield the pictures some thousands at a time, and never a part of a video."""
    batch: list[PhotoResult] = []
    for _, pictures in groupby(photos, attrgetter("name")):
        batch += pictures
        if len(batch) >= _PICTURES_AT_ONCE:
            yield BoxTable.of(batch, candidates)
            batch = []
    if batch:
        yield BoxTable.of(batch, candidates)


def table_totals_by_file(table: BoxTable, rows: Array) -> dict[str, dict[str, Totals]]:
    """Return the totals of some rows, for every file of the table, by brand."""
    names, (brands, labels) = table.file_names, table.vocabulary
    by_file: dict[str, dict[str, Totals]] = {name: {} for name in names}
    keys = table.photo_files[table.photo_numbers] * len(brands) + labels
    for key, totals in totals_of(table, rows, keys[rows]).items():
        file, brand = divmod(key, len(brands))
        by_file[names[file]][brands[brand]] = totals
    return by_file


def totals_of(table: BoxTable, rows: Array, keys: Array) -> dict[int, Totals]:
    """Return the totals of some rows for each of their `keys`, such as the numbers of brands."""
    if not len(rows):
        return {}
    sightings = sightings_of(table, rows, keys)
    runs, sums = runs_of(table, sightings), _sums(table, sightings)
    present, numbers = np.unique(sightings.keys, return_inverse=True)
    totals = {x: Totals(*y) for x, y in zip(present.tolist(), _added(sums, numbers), strict=True)}
    is_timed = runs.numbers >= 0
    weighted = runs.seconds * RateCard().prominence(sightings.shares, sightings.centralities)
    columns = (
        sightings.keys[runs.firsts].tolist(),
        _added(sums[:, is_timed], runs.numbers[is_timed]),
        *runs.spans.T.tolist(),
        [table.photos[number].shot for number in sightings.photo_numbers[runs.firsts].tolist()],
        np.bincount(runs.numbers[is_timed], weighted[is_timed]).tolist(),
    )
    for key, summed, *rest in zip(*columns, strict=True):
        totals[key].appearances.append(Appearance(*summed, *rest))
    return totals


def totals_by_brand(
    photos: Iterable[PhotoResult], min_score: float | None = None
) -> dict[str, Totals]:
    """Return each brand's totals over all files. `min_score` takes the place of the thresholds."""
    overall: dict[str, Totals] = {}
    for _, totals in totals_by_file(photos, min_score):
        add_totals(overall, totals)
    return overall


def add_totals(overall: dict[str, Totals], more: Mapping[str, Totals]) -> None:
    for brand, totals in more.items():
        overall.setdefault(brand, Totals())._add(totals)
        overall[brand].appearances += totals.appearances


def _sums(table: BoxTable, sightings: Sightings) -> Array:
    """Return (8, sightings): the fields of `_Sums`."""
    is_still = np.isnan(table.photo_times)[sightings.photo_numbers]
    places = np.array([sightings.shares, sightings.centralities])
    counts = is_still, ~is_still, sightings.logos, sightings.score_sums
    return np.vstack([*counts, places * ~is_still, places * is_still])


def _added(sums: Array, numbers: Array) -> Iterator[tuple[Any, ...]]:
    added = np.array([np.bincount(numbers, values) for values in sums])
    return zip(*added[:3].astype(int).tolist(), *added[3:].tolist(), strict=True)
