"""Settling the claims that several kinds of evidence, and several brands, make on one place."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from logocli import Array, Floats, Labels, box_areas, box_intersections, box_overlaps, brand_key
from logocli_deep.record import isin_brands

_NOTHING = -30.0
_PLAUSIBLE = -2.0  # From these log-odds up, a brand's claim counts against other labels.


class Claims(NamedTuple):
    """Some brands, and the (regions, brands) log-odds that each region shows them."""

    brands: Labels
    odds: Array

    def of(self, brands: Labels) -> Array:
        """Return the columns of these brands. One that is not among them has next to no odds."""
        columns = _columns(tuple(self.brands.tolist()), tuple(brands.tolist()))
        odds = np.full((len(self.odds), len(brands)), _NOTHING, np.float32)
        odds[:, columns >= 0] = self.odds[:, columns[columns >= 0]]
        return odds

    def where(self, holds: Array) -> "Claims":
        return Claims(self.brands, np.where(holds, self.odds, _NOTHING))

    def without(self, names: Iterable[str]) -> "Claims":
        kept = ~isin_brands(self.brands, names)
        return Claims(self.brands[kept], self.odds[:, kept])


@lru_cache(maxsize=64)
def _columns(known: tuple[str, ...], wanted: tuple[str, ...]) -> Array:
    columns = {brand_key(name): index for index, name in enumerate(known)}
    return np.array([columns.get(brand_key(name), -1) for name in wanted], int)


def joined(sources: Sequence[Claims], count: int, join: np.ufunc) -> Claims:
    """Return each brand once, with the log-odds that the sources give it joined."""
    names = [name for source in sources for name in source.brands.tolist()]
    spellings = {brand_key(name): name for name in names}
    column_of = {key: index for index, key in enumerate(spellings)}
    odds = np.full((len(spellings), count), _NOTHING)
    if names:
        columns = [column_of[brand_key(name)] for name in names]
        join.at(odds, columns, np.hstack([source.odds for source in sources]).T)
    return Claims(np.array(list(spellings.values()), np.str_), odds.T)


def same_place(boxes: Floats) -> Array:
    """Return which pairs of boxes may show one logo: they overlap well, or one holds the other."""
    overlaps, areas = box_overlaps(boxes, boxes), box_areas(boxes)
    shared = box_intersections(boxes, boxes)
    return (overlaps > 0.4) | (
        (shared > 0.8 * np.minimum(areas[:, None], areas)) & (overlaps > 0.08)
    )


def contested(odds: Array, together: Array) -> Array:
    """One logo has one brand: where another brand has better odds, lower ours by as much."""
    leaders, leads = odds.argmax(axis=1), odds.max(axis=1)
    local = np.where(together, leads, -np.inf).argmax(axis=1)
    beaten = np.arange(odds.shape[1]) != leaders[local, None]
    return odds - beaten * np.logaddexp(0, leads[local, None] - _PLAUSIBLE)


def unclaimed(logo: Array, odds: Array, together: Array) -> Array:
    """Lower the log-odds that each region is a logo, where some brand has a claim on its place."""
    claims = np.where(together, odds.max(axis=1, initial=_NOTHING), _NOTHING).max(axis=1)
    return logo - 3 * np.logaddexp(0, claims - _PLAUSIBLE)
