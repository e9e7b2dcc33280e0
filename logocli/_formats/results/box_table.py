"""All the boxes of many pictures in one table, for work that must not loop over pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from logocli._base import END, START, TEXT, TRACK, Array, Regions, box_areas, brand_key
from logocli._base.grouping import combined, numbered
from logocli._formats.results.entries import PhotoResult


@dataclass(frozen=True, eq=False)
class BoxTable:
    """Detections and candidates, as parallel rows.

    Attributes:
        photos: The photos and frames. Whatever boxes they hold themselves are ignored.
        photo_numbers: The index of each row's picture among the `photos`.
    """

    photos: Sequence[PhotoResult]
    logos: Regions
    photo_numbers: Array
    is_detection: Array

    @classmethod
    def of(cls, photos: Sequence[PhotoResult], candidates: bool = False) -> Self:
        """Return the detections of some pictures and, if asked, their candidates."""
        parts = [photo.detections for photo in photos]
        parts += [photo.candidates for photo in photos] if candidates else []
        numbers = np.arange(len(parts)).repeat([len(part) for part in parts])
        logos = Regions.merge(filter(len, parts))
        return cls(photos, logos, numbers % max(len(photos), 1), numbers < len(photos))

    def __len__(self) -> int:
        return len(self.logos)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(
            self.photos, self.logos[rows], self.photo_numbers[rows], self.is_detection[rows]
        )

    def joined(self, *others: "BoxTable") -> Self:
        """Return these rows, and then those of other tables of the same pictures."""
        tables: list[BoxTable] = [self, *others]
        return type(self)(
            self.photos,
            Regions.merge(table.logos for table in tables),
            np.concatenate([table.photo_numbers for table in tables]),
            np.concatenate([table.is_detection for table in tables]),
        )

    def split(self) -> list[PhotoResult]:
        """Return the pictures, each with its own rows."""
        keys = 2 * self.photo_numbers + ~self.is_detection
        order, empty = np.argsort(keys, kind="stable"), Regions.empty()
        edges = np.searchsorted(keys[order], np.arange(2 * len(self.photos) + 1)).tolist()
        parts = [self.logos[order[a:b]] if a < b else empty for a, b in pairwise(edges)]
        return [
            replace(photo, detections=detections, candidates=candidates)
            for photo, detections, candidates in zip(
                self.photos, parts[::2], parts[1::2], strict=True
            )
        ]

    def photo_of(self, row: int) -> PhotoResult:
        return self.photos[self.photo_numbers[row]]

    @cached_property
    def file_names(self) -> list[str]:
        """The different files, in order of appearance."""
        return list(dict.fromkeys(photo.name for photo in self.photos))

    @cached_property
    def photo_files(self) -> Array:
        """(photos,) the index of each one's file among the `file_names`."""
        return numbered([photo.name for photo in self.photos])[1]

    @cached_property
    def photo_times(self) -> Array:
        """(photos,) each frame's timestamp; NaN for a still photo."""
        return np.array([photo.timestamp for photo in self.photos], float)

    @cached_property
    def photo_shots(self) -> Array:
        return np.array([photo.shot or 0 for photo in self.photos], int)

    @cached_property
    def photo_sizes(self) -> Array:
        return np.array([(photo.width, photo.height) for photo in self.photos]).reshape(-1, 2)

    @cached_property
    def photo_spans(self) -> Array:
        """(photos, 2) the seconds that each frame stands for. A cut that tracks show ends them."""
        starts = np.nan_to_num(self.photo_times)
        ends = (starts + [photo.duration or 0 for photo in self.photos]).round(3)
        is_tracked, first_starts = self.logos.column(END, float) > 0, np.full(len(starts), np.inf)
        stated = self.logos.column(START, float)
        np.minimum.at(first_starts, self.photo_numbers[is_tracked], stated[is_tracked])
        cuts = np.flatnonzero((np.diff(self.photo_files) == 0) & (np.diff(self.photo_shots) != 0))
        ends[cuts] = np.minimum(ends[cuts], np.maximum(first_starts[cuts + 1], starts[cuts]))
        return np.column_stack([starts, ends])

    @cached_property
    def spans(self) -> Array:
        """(rows, 2) the seconds that each box stands for: its track's, or else its frame's."""
        stated = np.column_stack([self.logos.column(START, float), self.logos.column(END, float)])
        return np.where(stated[:, 1:] > 0, stated, self.photo_spans[self.photo_numbers])

    @cached_property
    def is_still(self) -> Array:
        return np.isnan(self.photo_times)[self.photo_numbers]

    @cached_property
    def areas(self) -> Array:
        """(rows,) the area within each box's corners."""
        return box_areas(self.logos.outlines)

    @cached_property
    def shares(self) -> Array:
        """(rows,) the part of its picture that each box covers."""
        return self.areas / self.photo_sizes[self.photo_numbers].prod(axis=1).clip(min=1)

    @cached_property
    def vocabulary(self) -> tuple[list[str], Array]:
        """The different labels, and the index of each row's among them."""
        return numbered(self.logos.labels.tolist())

    @cached_property
    def text_keys(self) -> tuple[list[str], Array]:
        """The `brand_key` of each different text that was read, and the index of each row's."""
        texts, numbers = numbered(self.logos.column(TEXT).tolist())
        keys, key_numbers = numbered([brand_key(text) for text in texts])
        return keys, key_numbers[numbers]

    @cached_property
    def tracks(self) -> Array:
        """(rows,) numbers the tracks from 0. A box without a `track_id` is one of its own."""
        ids = self.logos.column(TRACK, int)
        ids = np.where(ids > 0, ids, -1 - np.arange(len(self)))
        files = self.photo_files[self.photo_numbers]
        return combined(files, ids, self.vocabulary[1], self.is_detection)
