"""Cards: the boxes that show one picture and have one verdict, in the order to check them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from logocli._base import UNKNOWN, Array
from logocli._base.grouping import runs
from logocli._review.corrections import Corrections, Verdicts
from logocli._review.picture_groups import PictureGroups

MIN_CANDIDATE_SCORE = 0.02
"""Weaker candidates are not put before a reviewer."""
_MIN_GUESS = 0.05  # Below it, a logo is shown as unknown, and not under its likeliest brand.
_MAX_BRANDS = 1 << 16
_CONTEXT_ODDS = 4
_UNKNOWN_PRIOR = 0.05  # The probability that an unknown logo is of a brand that matters.


class Status(IntEnum):
    DETECTED = 0
    CANDIDATE = 1
    ACCEPTED = 2
    REJECTED = 3
    CONFLICT = 4


@dataclass(frozen=True)
class Cards:
    """A card is known by its key, which stays the same for as long as its verdict does."""

    corrections: Corrections
    groups: PictureGroups
    verdicts: Verdicts

    @cached_property
    def statuses(self) -> Array:
        verdicts = self.verdicts
        statuses = np.select(
            [verdicts.is_wrong, verdicts.is_marked, verdicts.is_counted],
            [Status.REJECTED, Status.ACCEPTED, Status.DETECTED],
            Status.CANDIDATE,
        )
        for conflict in verdicts.conflicts:
            statuses[conflict.rows] = Status.CONFLICT
        return statuses

    @cached_property
    def is_shown(self) -> Array:
        """(rows,) whether a row is on a card. Of two open twins, only one is."""
        verdicts, (named, unknown) = self.verdicts, self.corrections.twins
        scores = verdicts.table.logos.scores
        is_shown = verdicts.is_open & (verdicts.is_counted | (scores >= MIN_CANDIDATE_SCORE))
        are_both = is_shown[named] & is_shown[unknown]
        is_guess = verdicts.is_counted[named] | (self._probabilities[named] >= _MIN_GUESS)
        is_shown[np.where(is_guess, unknown, named)[are_both]] = False
        return is_shown | verdicts.is_marked

    @cached_property
    def keys(self) -> Array:
        """(rows,) the key of each row's card. A track that marks have added is its own group."""
        found, table = self.groups.numbers, self.verdicts.table
        added = table.tracks[len(found) :]
        _, firsts, inverse = np.unique(added, return_index=True, return_inverse=True)
        groups = np.concatenate([found, len(found) + firsts[inverse]])
        return (groups * _MAX_BRANDS + self.verdicts.brand_numbers) * len(Status) + self.statuses

    @cached_property
    def stakes(self) -> Array:
        """(rows,) the seconds, or photos, by which checking a row is expected to mend the totals.

        Several boxes of a brand in one picture share that picture's seconds. One that is not
        counted can add nothing where another is.
        """
        verdicts, table = self.verdicts, self.verdicts.table
        is_counted, scores = verdicts.is_counted, table.logos.scores.clip(0, 1)
        sightings = table.photo_numbers * len(verdicts.brands.names) + verdicts.brand_numbers
        sightings = np.unique(sightings, return_inverse=True)[1]
        counted = np.bincount(sightings, is_counted)[sightings]
        uncounted = np.bincount(sightings, ~is_counted & self.is_shown)[sightings]
        shares = np.where(is_counted, 1 / counted.clip(1), (counted == 0) / uncounted.clip(1))
        doubts = np.where(is_counted, 1 - scores, self._probabilities)
        is_unknown = verdicts.brand_numbers == verdicts.brands.number(UNKNOWN)
        weights = np.where(is_unknown, _UNKNOWN_PRIOR * scores, doubts * shares.clip(min=0.01))
        return self.amounts * np.where(verdicts.is_marked, 1, weights)

    @cached_property
    def amounts(self) -> Array:
        """(rows,) a box's seconds. One in a still photo counts as a second."""
        table = self.verdicts.table
        return np.where(table.is_still, 1, table.spans[:, 1] - table.spans[:, 0])

    @cached_property
    def _probabilities(self) -> Array:
        """A weak guess is likelier right if its brand is seen in that file, or is missed so far."""
        verdicts, table = self.verdicts, self.verdicts.table
        brands, is_counted = verdicts.brand_numbers, verdicts.is_counted
        in_file = table.photo_files[table.photo_numbers] * len(verdicts.brands.names) + brands
        listed = list(map(verdicts.brands.number, self.corrections.results.listed_brands))
        is_missed = np.isin(brands, listed) & ~np.isin(brands, brands[is_counted])
        is_expected = is_missed | np.isin(in_file, in_file[is_counted])
        scores = table.logos.scores.clip(0, 1)
        odds_factors = np.where(is_expected, _CONTEXT_ODDS, 1 / _CONTEXT_ODDS)
        return odds_factors * scores / (odds_factors * scores + 1 - scores)

    def ranked(self, is_wanted: Array) -> Array:
        """Return the keys of the cards with any of the wanted rows: conflicts, then by stake."""
        rows = self.is_shown & is_wanted
        keys, numbers = np.unique(self.keys[rows], return_inverse=True)
        stakes = np.bincount(numbers, self.stakes[rows])
        return keys[np.lexsort((-stakes, keys % len(Status) != Status.CONFLICT))]

    def rows_of(self, keys: Sequence[int] | Array) -> list[Array]:
        """Return the rows of each of these cards; none for one that has changed since."""
        rows = np.flatnonzero(self.is_shown & np.isin(self.keys, keys))
        return [rows[self.keys[rows] == key] for key in keys]

    def track_rows(self, rows: Sequence[int] | Array) -> Array:
        """Return these rows, and the others of their tracks that have the same verdict."""
        tracks, keys = self.verdicts.table.tracks, self.keys
        others = np.flatnonzero(np.isin(tracks, tracks[rows]))
        return others[np.isin(keys[others], keys[rows])]

    def best_views(self, rows: Array) -> Array:
        """Return one row for each track among the rows, its largest box, best-scored first."""
        table = self.verdicts.table
        order, starts = runs(table.tracks[rows], within=-table.areas[rows])
        views = rows[order[starts]]
        return views[np.argsort(-table.logos.scores[views], kind="stable")]
