"""Applying the actions of a review to results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from logocli._base import (
    ASSET,
    END,
    START,
    UNKNOWN,
    Array,
    Labels,
    Regions,
    brand_key,
    paired_overlaps,
)
from logocli._base.grouping import numbered, pairs_within
from logocli._formats.marks.actions import Action, in_force, union
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.reader import Results
from logocli._formats.storage import shown
from logocli._review.brand_names import BrandNames
from logocli._review.matching import Matcher
from logocli._review.places import as_boxes

_TWIN_IOU = 0.6


class Conflict(NamedTuple):
    """Two actions that disagree, and whose authors knew nothing of each other's.

    Attributes:
        rows: The boxes on which they do; none for an asset, a rename or a threshold.
    """

    older: Action
    newer: Action
    rows: Array = np.zeros(0, int)


class _Effect(NamedTuple):
    """One action's rows. Each has one of its `brands`, by number, and may be wrong or moved."""

    rows: Array
    brands: list[str]
    brand_numbers: Array
    is_wrong: Array
    moves: dict[int, tuple[float, ...]]
    confirmed: list[int]


@dataclass(frozen=True)
class Verdicts:
    """What a review has made of each row of a `table`. In a conflict, the newer action counts.

    Attributes:
        table: The results' rows and then those that marks add, with moved boxes in their places.
        brand_numbers: The index of each row's brand among the `brands`.
        is_open: The row has no mark, and could yet be counted.
        is_counted: It is a detection of the corrected results.
        assets: What each row's logo is on; empty if that is not known.
        confirmed: The actions that confirm each picture, by its number.
        threshold: None stands for the model's own thresholds.
    """

    table: BoxTable
    brands: BrandNames
    brand_numbers: Array
    is_marked: Array
    is_wrong: Array
    is_open: Array
    is_counted: Array
    assets: Labels
    confirmed: dict[int, list[Action]]
    threshold: float | None
    conflicts: list[Conflict]

    def labels(self, rows: Array) -> list[str]:
        return [self.brands.names[number] for number in self.brand_numbers[rows].tolist()]

    def detections(self) -> BoxTable:
        return self.selection(np.flatnonzero(self.is_counted))

    def selection(self, rows: Array) -> BoxTable:
        """Return some rows as detections of their brands, picture by picture."""
        rows = rows[np.argsort(self.table.photo_numbers[rows], kind="stable")]
        kept = self.table[rows]
        columns = {**kept.logos.data, ASSET: self.assets[rows]}
        if not kept.is_still.all():  # The boxes that are left out may be what shows a cut.
            columns[START], columns[END] = self.table.spans[rows].T
        logos = Regions(kept.logos.boxes, kept.logos.scores, self.labels(rows), columns)
        return replace(kept, logos=logos, is_detection=np.ones(len(rows), bool))

    def brands_of(self, results: Results) -> list[str]:
        """Return the results' brands as they are called now, and then those that marks add."""
        counted = np.unique(self.brand_numbers[self.is_counted]).tolist()
        numbers = dict.fromkeys([*map(self.brands.number, results.brands), *counted])
        return [self.brands.names[number] for number in numbers]

    def corrected(self, results: Results) -> Results:
        """Return the results as the review has them, without candidates."""
        return replace(results, photos=self.detections().split(), brands=self.brands_of(results))


class Corrections:
    """Results, and the `actions` of their review, oldest first.

    Attributes:
        twins: The rows of named candidates, and those of the unknown logos at their places.
    """

    def __init__(self, results: Results, table: BoxTable) -> None:
        self.results, self.found, self.matcher = results, table, Matcher(table)
        self.actions: list[Action] = []
        self.twins = _twins(table)
        self._effects: dict[str, _Effect] = {}
        self._asset_rows: dict[str, Array] = {}
        self._moved: tuple[BoxTable, dict[int, tuple[float, ...]], BoxTable] = table, {}, table

    def add(self, actions: Iterable[Action]) -> None:
        self.actions = union([*actions, *self.actions])
        for action in self.actions:
            if action.kind == "marks" and action.id not in self._effects:
                self._effects[action.id] = self._effect_of(action)
            elif action.kind == "asset" and action.id not in self._asset_rows:
                self._asset_rows[action.id] = self.matcher.known_rows(action.marks)

    def applies(self, action: Action) -> bool:
        """Return whether an action is about any file of these results. An undo is about none."""
        pictures, root = self.matcher.pictures, shown(self.results.root or "")
        is_in_scope = any(entry == root or pictures.holds(entry) for entry in action.scope)
        return is_in_scope or any(map(pictures.has_file, [*action.confirms, *action.marks]))

    def unplaced_pictures(self) -> int:
        """Count the marked photos, frames and videos that these results lack."""
        index = self.matcher.pictures
        pictures = (
            x for action in in_force(self.actions) for x in (*action.confirms, *action.marks)
        )
        unplaced = set[tuple[str, float | None]]()
        for picture in pictures:
            if not index.has_file(picture):
                unplaced.add((picture.fingerprint, None))
            elif not (getattr(picture, "span", None) or index.photo_numbers(picture)):
                unplaced.add((picture.fingerprint, picture.timestamp))
        return len(unplaced)

    def standing(self, kind: str) -> list[Action]:
        """Return the actions of one kind that are in force here."""
        return [x for x in in_force(self.actions) if x.kind == kind and self.applies(x)]

    def rows_of(self, action: Action) -> Array:
        is_asset = action.kind == "asset"
        return self._asset_rows[action.id] if is_asset else self._effects[action.id].rows

    def actions_on(self, rows: Array, kind: str) -> list[Action]:
        """Return the actions in force that have marked any of these rows."""
        is_given = np.zeros(len(self.matcher.table), bool)
        is_given[rows] = True
        return [x for x in self.standing(kind) if is_given[self.rows_of(x)].any()]

    def verdicts(self, min_score: float | None = None) -> Verdicts:
        """`min_score` takes the place of the review's threshold."""
        table, marking = self.matcher.table, self.standing("marks")
        brands = BrandNames([*self.results.brands, UNKNOWN], self.standing("rename"))
        names, numbers = table.vocabulary
        brand_numbers = np.array([brands.number(name) for name in names], int)[numbers]
        is_marked, is_wrong, conflicts = self._mark(marking, brands, brand_numbers)
        conflicts += [Conflict(*pair) for pair in brands.conflicts]

        assets, asset_conflicts = self._assets(table)
        conflicts += asset_conflicts

        thresholds = self.standing("threshold")
        replaced = {other for action in thresholds for other in action.replaces}
        rivals = combinations((action for action in thresholds if action.id not in replaced), 2)
        conflicts += [Conflict(a, b) for a, b in rivals if a.threshold != b.threshold]
        if min_score is None and thresholds:
            min_score = thresholds[-1].threshold

        confirmed: dict[int, list[Action]] = {}
        moves: dict[int, tuple[float, ...]] = {}
        for action in marking:
            moves |= self._effects[action.id].moves
            for number in self._effects[action.id].confirmed:
                confirmed.setdefault(number, []).append(action)
        is_right = is_marked & ~is_wrong
        is_open = ~is_marked & ~np.isin(table.photo_numbers, list(confirmed))
        is_open[len(self.found) :] = False
        for own, other in self.twins, self.twins[::-1]:
            is_open[own[is_right[other]]] = False
        passes = table.is_detection if min_score is None else table.logos.scores >= min_score
        flags = is_marked, is_wrong, is_open, is_right | (is_open & passes), assets
        table = self._with_moves(table, moves)
        return Verdicts(table, brands, brand_numbers, *flags, confirmed, min_score, conflicts)

    def _mark(
        self, actions: Sequence[Action], brands: BrandNames, brand_numbers: Array
    ) -> tuple[Array, Array, list[Conflict]]:
        """Set the `brand_numbers`. Return which rows are marked and wrong, and the conflicts."""
        overruled = {action.id: list[Array]() for action in actions}
        for action in actions:
            for other in filter(overruled.__contains__, action.replaces):
                overruled[other].append(self.rows_of(action))
        owners, is_wrong = np.full(len(brand_numbers), -1), np.zeros(len(brand_numbers), bool)
        conflicts = []
        for index, action in enumerate(actions):
            effect = self._effects[action.id]
            numbers = np.array([brands.number(x, action.replaces) for x in effect.brands], int)
            rows, new_numbers, new_wrong = (
                effect.rows,
                numbers[effect.brand_numbers],
                effect.is_wrong,
            )
            if overruled[action.id]:
                stands = ~np.isin(rows, np.concatenate(overruled[action.id]))
                rows, new_numbers, new_wrong = rows[stands], new_numbers[stands], new_wrong[stands]
            differs = (is_wrong[rows] != new_wrong) | (
                ~new_wrong & (brand_numbers[rows] != new_numbers)
            )
            for owner in set(owners[rows].tolist()) - {-1}:
                moves = self._effects[actions[owner].id].moves
                elsewhere = [row for row, box in effect.moves.items() if moves.get(row, box) != box]
                contested = rows[(owners[rows] == owner) & (differs | np.isin(rows, elsewhere))]
                conflicts += [Conflict(actions[owner], action, contested)] if len(contested) else []
            owners[rows], brand_numbers[rows], is_wrong[rows] = index, new_numbers, new_wrong
        return owners >= 0, is_wrong, conflicts

    def _assets(self, table: BoxTable) -> tuple[Labels, list[Conflict]]:
        actions, owners, conflicts = self.standing("asset"), np.full(len(table), -1), []
        for index, action in enumerate(actions):
            for owner in sorted(set(owners[self.rows_of(action)].tolist()) - {-1}):
                older = actions[owner]
                if older.id not in action.replaces and brand_key(older.asset) != brand_key(
                    action.asset
                ):
                    conflicts.append(Conflict(older, action))
            owners[self.rows_of(action)] = index
        found = table.logos.column(ASSET)
        if not actions:
            return found, []
        return np.where(owners < 0, found, np.array([x.asset for x in actions])[owners]), conflicts

    def _effect_of(self, action: Action) -> _Effect:
        marks, pictures = action.marks, self.matcher.pictures
        rows, indices = self.matcher.match(marks)
        brands, numbers = numbered([mark.brand for mark in marks])
        is_wrong = np.array([mark.wrong for mark in marks], bool)
        moved = (
            (row, marks[index].moved_to) for row, index in zip(rows.tolist(), indices, strict=True)
        )
        confirmed = [number for x in action.confirms for number in pictures.photo_numbers(x)]
        moves: dict[int, tuple[float, ...]] = {row: box for row, box in moved if box}
        return _Effect(rows, brands, numbers[indices], is_wrong[indices], moves, confirmed)

    def _with_moves(self, table: BoxTable, moves: dict[int, tuple[float, ...]]) -> BoxTable:
        """A table caches much, so it is made anew only when its boxes change."""
        if not moves:
            return table
        if self._moved[:2] != (table, moves):
            logos, boxes = table.logos, table.logos.boxes.copy()
            boxes[list(moves)] = as_boxes(list(moves.values()))
            moved = Regions(boxes, logos.scores, logos.labels, logos.data)
            self._moved = table, moves, replace(table, logos=moved)
        return self._moved[2]


def _twins(table: BoxTable) -> tuple[Array, Array]:
    """A track that no brand is sure of is written twice: with its best guess, and as unknown."""
    is_unknown = table.logos.labels == UNKNOWN
    named, unknown = np.flatnonzero(~is_unknown & ~table.is_detection), np.flatnonzero(is_unknown)
    first, second = pairs_within(table.photo_numbers[named], table.photo_numbers[unknown])
    named, unknown, boxes = named[first], unknown[second], table.logos.boxes
    is_twin = paired_overlaps(boxes[named], boxes[unknown]) >= _TWIN_IOU
    return named[is_twin], unknown[is_twin]
