"""Settling the claims that several kinds of evidence, and several brands, make on one place."""

from collections.abc import Sequence

import numpy as np

from logocli import Array, Floats, Labels, box_areas, box_overlaps, brand_key

_NOTHING = -30.0
_PLAUSIBLE = -2.0  # From these log-odds up, a brand's claim counts against other labels.


def joined(
    sources: Sequence[tuple[Labels, Array]], count: int, join: np.ufunc
) -> tuple[Labels, Array]:
    """Return each brand once, with the log-odds that the sources give it joined."""
    names = [name for brands, _ in sources for name in brands.tolist()]
    spellings = {brand_key(name): name for name in names}
    column_of = {key: index for index, key in enumerate(spellings)}
    odds = np.full((len(spellings), count), _NOTHING)
    if names:
        columns = [column_of[brand_key(name)] for name in names]
        join.at(odds, columns, np.hstack([part for _, part in sources]).T)
    return np.array(list(spellings.values()), np.str_), odds.T


def same_place(boxes: Floats) -> Array:
    """Return which pairs of boxes may show one logo: they overlap well, or one holds the other."""
    overlaps, areas = box_overlaps(boxes, boxes), box_areas(boxes)
    shared = overlaps * (areas[:, None] + areas) / (1 + overlaps)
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
