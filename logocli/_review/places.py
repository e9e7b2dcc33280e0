"""Between the rows of results and the places that marks name: files, times and boxes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from logocli._base import Array, from_xywh, to_xywh
from logocli._base.grouping import runs
from logocli._formats.marks.actions import Mark, Picture
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import PhotoResult

_HALF_TICK = 0.0005  # Times are written to the millisecond.
_PATH_INTERVAL = 0.2  # Seconds between the boxes that a mark keeps of a track.


class Slots(NamedTuple):
    """A row for each of some marks in each picture that it reaches.

    Attributes:
        marks: The index of the mark.
        boxes: (slots, 4) where its path is in that picture.
        spans: (slots, 2) its seconds that the picture stands for; 0 if it is not of a track.
    """

    marks: Array
    photo_numbers: Array
    boxes: Array
    spans: Array


class PictureIndex:
    """Finds the pictures of a table that marks are about.

    A file is known by its content, or by its name and size where either side has no digest.
    """

    def __init__(self, table: BoxTable) -> None:
        self._photos, times = table.photos, np.nan_to_num(table.photo_times)
        order, starts = runs(table.photo_files, within=times)
        self._order, self._times = order.tolist(), times[order].tolist()
        self._by_name: dict[str, range] = {}
        self._by_digest = defaultdict[str, list[range]](list)
        for start, stop in pairwise([*starts.tolist(), len(order)]):
            photo = table.photos[order[start]]
            self._by_name[photo.name] = range(start, stop)
            self._by_digest[photo.digest].append(range(start, stop))

    def holds(self, fingerprint: str) -> bool:
        return fingerprint in self._by_name or fingerprint in self._by_digest

    def has_file(self, picture: Picture) -> bool:
        return bool(self._files(picture))

    def name_of(self, picture: Picture) -> str | None:
        """Return what the results call a picture's file, if they have it."""
        return next((self._photos[self._order[x[0]]].name for x in self._files(picture)), None)

    def photo_numbers(self, picture: Picture) -> list[int]:
        time = picture.timestamp or 0
        return [
            self._order[x] for file in self._files(picture) for x in self._within(file, time, time)
        ]

    def slots(self, marks: Sequence[Mark]) -> Slots:
        rows = [
            (number, self._order[position], self._times[position], *span)
            for number, mark in enumerate(marks)
            for file in self._files(mark)
            for position, span in self._reached(mark, file)
        ]
        table = np.array(rows, float).reshape(-1, 5)
        numbers, photo_numbers = table[:, :2].T.astype(int)
        boxes = _boxes_at(marks, numbers, table[:, 2]) if rows else np.empty((0, 4))
        return Slots(numbers, photo_numbers, boxes, table[:, 3:])

    def _files(self, picture: Picture) -> list[range]:
        if file := self._by_name.get(picture.name):
            photo = self._photos[self._order[file[0]]]
            if photo.digest and picture.digest:
                if photo.digest == picture.digest:
                    return [file]
            elif (photo.width, photo.height) == picture.size:
                return [file]
        return self._by_digest.get(picture.digest, []) if picture.digest else []

    def _within(self, file: range, first: float, last: float) -> range:
        return range(
            bisect_left(self._times, first - _HALF_TICK, file.start, file.stop),
            bisect_left(self._times, last + _HALF_TICK, file.start, file.stop),
        )

    def _reached(self, mark: Mark, file: range) -> list[tuple[int, tuple[float, float]]]:
        """Return the positions of a mark's pictures, each with its part of the mark's seconds."""
        first, last = mark.path[0][0], mark.path[-1][0]
        if mark.span is None:
            return [(position, (0, 0)) for position in self._within(file, first, first)]
        start, end = mark.span
        frames = self._within(file, min(start, first), max(end - 2 * _HALF_TICK, last))
        if not frames and not mark.wrong:  # It falls between two samples, and joins the nearer.
            beside = [x for x in (frames.start - 1, frames.start) if x in file]
            return [(min(beside, key=lambda x: abs(self._times[x] - (start + end) / 2)), mark.span)]
        edges = [start, *self._times[frames.start + 1 : frames.stop], end]
        return list(zip(frames, pairwise(edges), strict=False))


def picture_fields(photo: PhotoResult) -> dict[str, Any]:
    """Return the fields of the `Picture` that a photo or a frame is."""
    size = photo.width, photo.height
    return {"name": photo.name, "digest": photo.digest, "size": size, "timestamp": photo.timestamp}


def marks_of(
    table: BoxTable, rows: Array, brands: Sequence[str], wrong: bool = False, tracked: bool = True
) -> list[Mark]:
    """Return a mark for each unbroken piece of a track among the rows, which have these `brands`.

    Args:
        tracked: Otherwise each mark is about its own frame alone.
    """
    times = np.nan_to_num(table.photo_times)[table.photo_numbers[rows]]
    order, starts = runs(table.tracks[rows], within=times)
    rows, spans = rows[order], table.spans[rows[order]]
    is_first = np.r_[True, spans[1:, 0] > spans[:-1, 1] + 5 * _HALF_TICK][: len(rows)] | (
        not tracked
    )
    is_first[starts] = True
    boxes = to_xywh(table.logos.boxes[rows].astype(float)).round(2).tolist()
    steps = list(zip(times[order].tolist(), boxes, strict=True))
    marks = []
    for first, stop in pairwise([*np.flatnonzero(is_first).tolist(), len(rows)]):
        photo = table.photo_of(rows[first])
        is_track = tracked and photo.timestamp is not None
        mark = Mark(
            **picture_fields(photo),
            span=(spans[first, 0], spans[stop - 1, 1]) if is_track else None,
            path=thinned(steps[first:stop]),
            called=table.logos.labels[rows[first]],
            brand=brands[order[first]],
            wrong=wrong,
        )
        marks.append(mark)
    return marks


def thinned(path: Sequence[tuple[float, Any]]) -> list[tuple[float, Any]]:
    """Return a path's ends, and a few boxes a second between them."""
    kept = [path[0]]
    for step in path[1:]:
        if step[0] - kept[-1][0] >= _PATH_INTERVAL - _HALF_TICK or step is path[-1]:
            kept.append(step)
    return kept


def as_boxes(xywh: Sequence[Sequence[float]]) -> Array:
    """Return (N, 4) edges. A box of no area gets the least that `Regions` allows."""
    boxes = np.array(xywh, float).reshape(-1, 4)
    boxes[:, 2:] = boxes[:, 2:].clip(min=0.01)
    return from_xywh(boxes)


def _boxes_at(marks: Sequence[Mark], numbers: Array, times: Array) -> Array:
    """Interpolate the paths of `marks[numbers]`, all at once: they are laid end to end in time."""
    lengths = np.array([len(mark.path) for mark in marks])
    known = np.array([time for mark in marks for time, _ in mark.path])
    boxes = as_boxes([box for mark in marks for _, box in mark.path])
    stops, stride = lengths.cumsum(), known.max() + 1
    times = times.clip(known[stops - lengths][numbers], known[stops - 1][numbers])
    clock = known + stride * np.arange(len(marks)).repeat(lengths)
    return np.column_stack([np.interp(times + stride * numbers, clock, edge) for edge in boxes.T])
