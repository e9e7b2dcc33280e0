"""How much each brand is seen: totals for photos, and appearances in video."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from logocli._base import UNKNOWN, Array, box_areas, paired_intersections
from logocli._base.grouping import combined, runs
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import PhotoResult

_PICTURES_AT_ONCE = 2000
# Timestamps and durations are each rounded to the millisecond.
_ROUNDING = 0.0025
_FULL_SIZE = 0.1  # A brand that covers this share of the picture counts in full.


@dataclass
class _Sums:
    photos: int = 0
    frames: int = 0
    logos: int = 0
    score_sum: float = 0.0
    share_sum: float = 0.0
    centrality_sum: float = 0.0

    @property
    def mean_score(self) -> float:
        return self.score_sum / max(self.logos, 1)

    @property
    def mean_share(self) -> float:
        """The share of the picture that the brand covers, in the photos and frames that show it."""
        return self.share_sum / max(self.photos + self.frames, 1)

    @property
    def mean_centrality(self) -> float:
        """The mean over the same pictures: 1 at the centre of the picture, and 0 in a corner."""
        return self.centrality_sum / max(self.photos + self.frames, 1)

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
        """The time on screen, with each moment weighted by its `prominence`."""
        return round(sum(span.weighted_seconds for span in self.appearances), 3)


class _Sightings(NamedTuple):
    """A row for each key, such as a brand, in each picture that has boxes of it.

    Attributes:
        sums: (rows, 6) the fields of `_Sums`.
        spans: (rows, 2) the first start and the last end of its boxes.
    """

    keys: Array
    photo_numbers: Array
    sums: Array
    spans: Array


def prominence(shares: Array, centralities: Array) -> Array:
    """Return the weights of moments, from 0 to 1, by the brand's size and place in the picture."""
    return np.minimum(1, np.sqrt(shares / _FULL_SIZE)) * (1 + centralities) / 2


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
    by_file: dict[str, dict[str, Totals]] = {photo.name: {} for photo in table.photos}
    names, (brands, labels) = list(by_file), table.vocabulary
    keys = table.photo_files[table.photo_numbers] * len(brands) + labels
    for key, totals in totals_of(table, rows, keys[rows]).items():
        file, brand = divmod(key, len(brands))
        by_file[names[file]][brands[brand]] = totals
    return by_file


def totals_of(table: BoxTable, rows: Array, keys: Array) -> dict[int, Totals]:
    """Return the totals of some rows for each of their `keys`, such as the numbers of brands."""
    if not len(rows):
        return {}
    sightings = _sightings(table, rows, keys)
    starts = np.flatnonzero(np.diff(sightings.keys, prepend=sightings.keys[0] - 1))
    sums = _as_fields(np.add.reduceat(sightings.sums, starts))
    totals = {x: Totals(*row) for x, row in zip(sightings.keys[starts].tolist(), sums, strict=True)}
    for key, appearance in _appearances(table, sightings):
        totals[key].appearances.append(appearance)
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


def covered_area(boxes: Sequence[Sequence[float]]) -> float:
    """Return the area that upright boxes cover together."""
    area = 0.0
    rows = sorted(boxes, key=lambda box: box[1])
    edges = sorted({x for box in rows for x in box[::2]})
    for left, right in pairwise(edges):
        covered_to = float("-inf")
        for x0, y0, x1, y1 in rows:
            if x0 <= left and right <= x1 and y1 > covered_to:
                area += (right - left) * (y1 - max(y0, covered_to))
                covered_to = y1
    return area


def _sightings(table: BoxTable, rows: Array, keys: Array) -> _Sightings:
    order, starts = runs(keys * len(table.photos) + table.photo_numbers[rows])
    rows, counts = rows[order], np.diff(starts, append=len(rows))
    boxes, photo_numbers = table.logos.boxes[rows].astype(float), table.photo_numbers[rows]

    def summed(values: Array) -> Array:
        return np.add.reduceat(values, starts, dtype=float)

    sizes, areas = table.photo_sizes[photo_numbers].clip(min=1), box_areas(boxes)
    offsets = (boxes[:, :2] + boxes[:, 2:]) / sizes - 1
    centralities = summed((1 - np.hypot(*offsets.T) / math.sqrt(2)) * areas) / summed(areas)
    # Turned boxes count by their own areas, but for no more than their upright ones cover.
    covered = np.minimum(summed(table.areas[rows]), _covered_areas(boxes, starts, counts))
    is_still, spans = table.is_still[rows[starts]], table.spans[rows]
    scores, shares = summed(table.logos.scores[rows]), covered / sizes[starts].prod(axis=1)
    sums = is_still, ~is_still, counts, scores, shares, centralities.clip(min=0)
    extents = np.minimum.reduceat(spans[:, 0], starts), np.maximum.reduceat(spans[:, 1], starts)
    return _Sightings(
        keys[order[starts]], photo_numbers[starts], np.column_stack(sums), np.column_stack(extents)
    )


def _covered_areas(boxes: Array, starts: Array, counts: Array) -> Array:
    """Return the `covered_area` of each run of boxes.

    Inclusion and exclusion of pairs is exact unless a box meets two earlier ones, which is rare.
    """
    groups = np.arange(len(starts)).repeat(counts)
    areas, meetings = np.add.reduceat(box_areas(boxes), starts), np.zeros(len(boxes), int)
    rows = np.arange(len(boxes))
    for step in range(1, counts.max()):
        rows = rows[rows + step < (starts + counts)[groups[rows]]]
        shared = paired_intersections(boxes[rows], boxes[rows + step])
        np.subtract.at(areas, groups[rows], shared)
        meetings[rows + step] += shared > 0
    for group in np.unique(groups[meetings > 1]).tolist():
        areas[group] = covered_area(boxes[starts[group] :][: counts[group]].tolist())
    return areas


def _appearances(table: BoxTable, sightings: _Sightings) -> Iterator[tuple[int, Appearance]]:
    """Yield each key's appearances, in order: its sightings that touch within one shot."""
    rows = np.flatnonzero(sightings.spans[:, 1] > sightings.spans[:, 0])
    if not len(rows):
        return
    photo_numbers = sightings.photo_numbers[rows]
    videos = sightings.keys[rows] * len(table.photos) + table.photo_files[photo_numbers]
    shots = combined(videos, table.photo_shots[photo_numbers])
    order = np.lexsort((sightings.spans[rows, 0], shots))
    rows, videos, shots = rows[order], videos[order], shots[order]
    (starts, ends), sums = sightings.spans[rows].T, sightings.sums[rows]
    offsets = shots * (ends.max() + 1)  # Lays the shots end to end, on one clock.
    reached = np.maximum.accumulate(ends + offsets)
    firsts = np.flatnonzero(np.r_[True, (starts + offsets)[1:] > reached[:-1] + _ROUNDING])
    weights = np.add.reduceat((ends - starts) * prominence(*sums[:, -2:].T), firsts)
    weights /= np.add.reduceat(ends - starts, firsts)
    starts, ends = starts[firsts], np.maximum.reduceat(ends, firsts)
    # An untracked box lasts until the next sampled frame, which may be past a cut.
    following = np.where(np.diff(videos[firsts]) == 0, starts[1:], np.inf)
    ends[:-1] = np.maximum(starts[:-1], np.minimum(ends[:-1], following))
    columns = (
        sightings.keys[rows[firsts]].tolist(),
        _as_fields(np.add.reduceat(sums, firsts)),
        starts.tolist(),
        ends.tolist(),
        [table.photos[number].shot for number in sightings.photo_numbers[rows[firsts]].tolist()],
        (weights * (ends - starts)).tolist(),
    )
    for key, summed, *rest in zip(*columns, strict=True):
        yield key, Appearance(*summed, *rest)


def _as_fields(sums: Array) -> Iterator[tuple[Any, ...]]:
    return zip(*sums.T[:3].astype(int).tolist(), *sums.T[3:].tolist(), strict=True)
