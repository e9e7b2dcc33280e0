"""What is kept of a stretch of video: enough to name its tracks without decoding it again."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from logocli._base import Array, Features, Regions
from logocli._store.packing import regions_as_arrays, regions_from_arrays

_SEGMENT_SECONDS = 30


class Shot(NamedTuple):
    """Frames without a cut or a lost stretch between them. Times are from the video's start."""

    start: float
    end: float
    width: int
    height: int


@dataclass(frozen=True)
class Layout:
    """A segment's frames.

    Attributes:
        frames: (frames, 2) the second at which each comes, and goes.
        shots: (shots, 4) rows of `Shot`.
        continues: Whether the first shot began in the segment before.
        lost: (stretches, 2) the times that cannot be decoded.
    """

    frames: Array
    shots: Array
    continues: Array
    lost: Array

    def shot_list(self) -> list[Shot]:
        return [Shot(a, b, int(width), int(height)) for a, b, width, height in self.shots.tolist()]

    def shot_at(self, times: Array | float) -> Array:
        return np.searchsorted(self.shots[:, 0], times, "right") - 1


@dataclass(frozen=True)
class TrackTable:
    """A segment's tracks as parallel arrays, and the tables that belong to them.

    Attributes:
        spans: (tracks, 2) start and end.
        motions: Each track's kind of motion.
        first_steps: (tracks + 1,) where each track's rows of `times` and `poses` begin.
        link_tracks: For each `ViewLink`, its track; `link_views` and `link_matrices` hold the rest.
    """

    spans: Array
    motions: Array
    first_steps: Array
    times: Array
    poses: Array
    link_tracks: Array
    link_views: Array
    link_matrices: Array

    def poses_at(self, numbers: Array, times: Array) -> Array:
        """Return (N, 3, 3) poses of N tracks, each at its time. Past a track's end, they stay."""
        firsts, lasts = self.first_steps[numbers], self.first_steps[numbers + 1] - 1
        times = times.clip(self.times[firsts], self.times[lasts])
        # With the tracks laid end to end on one clock, one interpolation serves all.
        stride = self.times.max() + 1
        offsets = stride * np.arange(len(self.spans)).repeat(np.diff(self.first_steps))
        steps = np.interp(times + stride * numbers, self.times + offsets, np.arange(len(offsets)))
        before = steps.astype(int).clip(firsts, lasts)
        moves = self.poses[np.minimum(before + 1, lasts)] - self.poses[before]
        return self.poses[before] + (steps - before)[:, None, None] * moves


@dataclass(frozen=True)
class ViewTable:
    """What is known of each view, beside its region and its features.

    Attributes:
        thumbnails: The bytes of their JPEG files, which end at the `thumbnail_ends`.
    """

    times: Array
    sharpness: Array
    thumbnails: Array
    thumbnail_ends: Array


@dataclass(frozen=True)
class Segment:
    """`regions` and `features` have a row for each view, in order of time."""

    layout: Layout
    tracks: TrackTable
    views: ViewTable
    regions: Regions
    features: Features

    def as_arrays(self) -> dict[str, Array]:
        tables = {name: vars(getattr(self, name)) for name in ("layout", "tracks", "views")}
        tables |= {"regions": regions_as_arrays(self.regions), "features": dict(self.features)}
        return {f"{name} {key}": x for name, table in tables.items() for key, x in table.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        tables: dict[str, dict[str, Array]] = {field.name: {} for field in fields(cls)}
        for name, array in arrays.items():
            table, _, key = name.partition(" ")
            tables[table][key] = array
        return cls(
            Layout(**tables["layout"]),
            TrackTable(**tables["tracks"]),
            ViewTable(**tables["views"]),
            regions_from_arrays(tables["regions"]),
            Features(tables["features"]),
        )


def segment_spans(length: float, start: float, stop: float) -> list[tuple[float, float]]:
    """Divide the part of a video from `start` to `stop`. The edges never depend on the workers."""
    inner = range(_SEGMENT_SECONDS, math.ceil(length - _SEGMENT_SECONDS / 5), _SEGMENT_SECONDS)
    edges = [start, *(float(edge) for edge in inner if start < edge < stop), stop]
    return list(pairwise(edges)) if start < length else []
