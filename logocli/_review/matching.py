"""Pairing marks with the boxes of results, which may be of another model or other frames."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from logocli._base import END, START, TRACK, Array, Regions, brand_key, paired_overlaps
from logocli._base.grouping import combined, pairs_within, runs
from logocli._formats.marks.actions import Mark
from logocli._formats.results.box_table import BoxTable
from logocli._review.places import PictureIndex, Slots, as_boxes

_SAME_BRAND_IOU, _OTHER_BRAND_IOU, _SAME_BOX_IOU = 0.3, 0.5, 0.99


class Matches(NamedTuple):
    """The `rows` that some marks are about, and the index of the mark of each."""

    rows: Array
    marks: Array


class _Boxes(NamedTuple):
    """What matching needs of each row. `keys` numbers the `brand_key` of its label."""

    boxes: Array
    photo_numbers: Array
    tracks: Array
    keys: Array
    is_detection: Array


class Matcher:
    """Where a mark vouches for a logo that the results lack, rows are added for it.

    Rows keep their numbers, and later marks can be about the added ones.
    """

    def __init__(self, table: BoxTable) -> None:
        self.pictures = PictureIndex(table)
        self._table, self._waiting = table, list[BoxTable]()
        self._keys: dict[str, int] = {}
        self._next_id = int(table.logos.column(TRACK, int).max(initial=0)) + 1
        self._known = self._boxes_of(table, first_track=0)

    @property
    def table(self) -> BoxTable:
        """The results' rows, and then the added ones."""
        if self._waiting:
            self._table, self._waiting = self._table.joined(*self._waiting), []
        return self._table

    def match(self, marks: Sequence[Mark]) -> Matches:
        """In each picture, a mark gets at most one box, and a box at most one of these marks."""
        slots = self.pictures.slots(marks)
        if not len(slots.marks):
            return Matches(slots.marks, slots.marks)
        rows = _assign(slots, *self._candidates(marks, slots))
        is_wrong = np.array([mark.wrong for mark in marks])[slots.marks]
        if (is_lacking := (rows < 0) & ~is_wrong).any():
            rows[is_lacking] = self._add(marks, Slots(*(values[is_lacking] for values in slots)))
        return Matches(rows[rows >= 0], slots.marks[rows >= 0])

    def known_rows(self, marks: Sequence[Mark]) -> Array:
        """Return the rows that `match` would, but for those that it would add."""
        slots = self.pictures.slots(marks)
        rows = _assign(slots, *self._candidates(marks, slots)) if len(slots.marks) else slots.marks
        return rows[rows >= 0]

    def _candidates(self, marks: Sequence[Mark], slots: Slots) -> tuple[Array, Array, Array]:
        """Return the slots and the rows that may be pairs, and the affinity of each pair."""
        known = self._known
        nearby = np.flatnonzero(np.isin(known.photo_numbers, slots.photo_numbers, kind="table"))
        slot, index = pairs_within(slots.photo_numbers, known.photo_numbers[nearby])
        row = nearby[index]
        own_iou = iou = paired_overlaps(slots.boxes[slot], known.boxes[row])
        if any(mark.moved_to for mark in marks):
            moved = as_boxes([mark.moved_to or (0, 0, 0, 0) for mark in marks])[slots.marks]
            iou = np.maximum(iou, paired_overlaps(moved[slot], known.boxes[row]))
        slot, row, own_iou, iou = (values[iou > 0] for values in (slot, row, own_iou, iou))
        mark = slots.marks[slot]
        # A path is only roughly known between its boxes, so a track is judged by its best frame.
        pairs, best = combined(mark, known.tracks[row]), np.zeros((len(row), 2))
        np.maximum.at(best, pairs, np.column_stack([own_iou, iou]))
        best_own_iou, best_iou = best[pairs].T

        facts = [
            (self._key(x.called), self._key(x.brand), x.called is None, x.wrong) for x in marks
        ]
        called, brand, is_drawn, is_wrong = np.array(facts)[mark].T
        is_called = known.keys[row] == called
        is_brand = is_called | (known.keys[row] == brand)
        # A drawn box is a further logo, unless the results have that very one.
        least = np.where(is_brand & (is_drawn == 0), _SAME_BRAND_IOU, _OTHER_BRAND_IOU)
        is_possible = (best_iou >= least) & (is_brand | (is_drawn + is_wrong == 0))
        is_exact = is_called & (best_own_iou > _SAME_BOX_IOU)
        affinity = 8 * is_exact + 4 * known.is_detection[row] + 2 * is_brand + (best_iou + iou) / 2
        return slot[is_possible], row[is_possible], affinity[is_possible]

    def _add(self, marks: Sequence[Mark], slots: Slots) -> Array:
        ids = np.where(slots.spans[:, 1] > 0, self._next_id + slots.marks, 0)
        self._next_id += len(marks)
        labels = [marks[number].called or marks[number].brand for number in slots.marks.tolist()]
        columns = {TRACK: ids, START: slots.spans[:, 0], END: slots.spans[:, 1]}
        logos = Regions(slots.boxes, labels=labels, data=columns)
        added = BoxTable(self._table.photos, logos, slots.photo_numbers, np.zeros(len(ids), bool))
        self._waiting.append(added)
        first = len(self._known.boxes)
        new = self._boxes_of(added, first_track=first)
        self._known = _Boxes(*map(np.concatenate, zip(self._known, new, strict=True)))
        return first + np.arange(len(ids))

    def _boxes_of(self, table: BoxTable, first_track: int) -> _Boxes:
        names, numbers = table.vocabulary
        keys = np.array([self._key(name) for name in names], int)[numbers]
        tracks = first_track + table.tracks
        return _Boxes(table.logos.boxes, table.photo_numbers, tracks, keys, table.is_detection)

    def _key(self, name: str | None) -> int:
        return -1 if name is None else self._keys.setdefault(brand_key(name), len(self._keys))


def _assign(slots: Slots, slot: Array, row: Array, affinity: Array) -> Array:
    """Return each slot's row, or -1. Only a picture with a contested row needs an assignment."""
    rows = np.full(len(slots.marks), -1)
    order, firsts = runs(slot, within=-affinity)
    rows[slot[order[firsts]]] = row[order[firsts]]
    chosen, counts = np.unique(rows[rows >= 0], return_counts=True)
    for photo in np.unique(slots.photo_numbers[np.isin(rows, chosen[counts > 1])]):
        is_here = slots.photo_numbers[slot] == photo
        own_slots, down = np.unique(slot[is_here], return_inverse=True)
        own_rows, across = np.unique(row[is_here], return_inverse=True)
        matrix = np.zeros((len(own_slots), len(own_rows)))
        matrix[down, across] = affinity[is_here]
        down, across = scipy.optimize.linear_sum_assignment(matrix, maximize=True)
        rows[own_slots] = -1
        rows[own_slots[down]] = np.where(matrix[down, across] > 0, own_rows[across], -1)
    return rows
