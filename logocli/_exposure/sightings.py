"""The arrays under all totals: what a brand covers in each picture, and when it is on screen."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from logocli._base import Array, box_areas, paired_intersections
from logocli._base.grouping import combined, runs
from logocli._formats.results.box_table import BoxTable

# Timestamps and durations are each rounded to the millisecond.
_ROUNDING = 0.0025


class Sightings(NamedTuple):
    """A row for each key, such as a brand, in each picture that has boxes of it, in order of key.

    Attributes:
        numbers: For each of the boxes that were given, the index of its sighting.
        shares: The part of the picture that its boxes cover, with overlaps counted once.
        centralities: 1 at the centre of the picture, and 0 in a corner.
        spans: (rows, 2) the first start and the last end of its boxes.
    """

    numbers: Array
    keys: Array
    photo_numbers: Array
    logos: Array
    score_sums: Array
    shares: Array
    centralities: Array
    spans: Array


class Runs(NamedTuple):
    """Appearances: a key's sightings that touch within one shot. They are in order of time.

    Attributes:
        numbers: For each sighting, the index of its appearance; -1 for one in a still photo.
        seconds: For each sighting, its part of its appearance's seconds.
        firsts: For each appearance, its first sighting. `spans` has its start and end.
    """

    numbers: Array
    seconds: Array
    firsts: Array
    spans: Array


def sightings_of(table: BoxTable, rows: Array, keys: Array) -> Sightings:
    """Group one or more rows by their `keys` and their pictures."""
    order, starts = runs(keys * len(table.photos) + table.photo_numbers[rows])
    rows, counts, numbers = rows[order], np.diff(starts, append=len(rows)), np.empty_like(order)
    numbers[order] = np.arange(len(starts)).repeat(counts)
    boxes, photo_numbers = table.logos.boxes[rows].astype(float), table.photo_numbers[rows]

    def summed(values: Array) -> Array:
        return np.add.reduceat(values, starts, dtype=float)

    sizes, areas = table.photo_sizes[photo_numbers].clip(min=1), box_areas(boxes)
    offsets = (boxes[:, :2] + boxes[:, 2:]) / sizes - 1
    centralities = summed((1 - np.hypot(*offsets.T) / math.sqrt(2)) * areas) / summed(areas)
    # Turned boxes count by their own areas, but for no more than their upright ones cover.
    covered = np.minimum(summed(table.areas[rows]), _covered_areas(boxes, starts, counts))
    first, last = table.spans[rows].T
    return Sightings(
        numbers=numbers,
        keys=keys[order[starts]],
        photo_numbers=photo_numbers[starts],
        logos=counts,
        score_sums=summed(table.logos.scores[rows]),
        shares=covered / sizes[starts].prod(axis=1),
        centralities=centralities.clip(min=0),
        spans=np.c_[np.minimum.reduceat(first, starts), np.maximum.reduceat(last, starts)],
    )


def runs_of(table: BoxTable, sightings: Sightings) -> Runs:
    numbers, seconds = np.full(len(sightings.keys), -1), np.zeros(len(sightings.keys))
    rows = np.flatnonzero(sightings.spans[:, 1] > sightings.spans[:, 0])
    if not len(rows):
        return Runs(numbers, seconds, rows, np.empty((0, 2)))
    photo_numbers = sightings.photo_numbers[rows]
    videos = sightings.keys[rows] * len(table.photos) + table.photo_files[photo_numbers]
    shots = combined(videos, table.photo_shots[photo_numbers])
    order = np.lexsort((sightings.spans[rows, 0], shots))
    rows, videos, shots = rows[order], videos[order], shots[order]
    starts, ends = sightings.spans[rows].T
    offsets = shots * (ends.max() + 1)  # Lays the shots end to end, on one clock.
    reached = np.maximum.accumulate(ends + offsets)
    is_first = np.r_[True, (starts + offsets)[1:] > reached[:-1] + _ROUNDING]
    firsts, lengths = np.flatnonzero(is_first), ends - starts
    starts, ends = starts[firsts], np.maximum.reduceat(ends, firsts)
    # An untracked box lasts until the next sampled frame, which may be past a cut.
    following = np.where(np.diff(videos[firsts]) == 0, starts[1:], np.inf)
    ends[:-1] = np.maximum(starts[:-1], np.minimum(ends[:-1], following))
    numbers[rows] = is_first.cumsum() - 1
    seconds[rows] = lengths * ((ends - starts) / np.add.reduceat(lengths, firsts))[numbers[rows]]
    return Runs(numbers, seconds, rows[firsts], np.c_[starts, ends])


def _covered_areas(boxes: Array, starts: Array, counts: Array) -> Array:
    """Return the `_covered_area` of each run of boxes.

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
        areas[group] = _covered_area(boxes[starts[group] :][: counts[group]].tolist())
    return areas


def _covered_area(boxes: Sequence[Sequence[float]]) -> float:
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
