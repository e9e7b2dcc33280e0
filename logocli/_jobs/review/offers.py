"""After a correction: the other tracks and photos that are like it, as groups to name at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logocli._base import UNKNOWN, Array, paired_at_one_place
from logocli._base.grouping import pairs_within
from logocli._formats.marks.actions import Mark
from logocli._jobs.review.session import Session
from logocli._review.cards import Cards
from logocli._review.picture_groups import is_distinctive, leaders_of
from logocli._review.similarity import SIMILAR, distances

_MAX_OFFERS = 48


class Place(NamedTuple):
    """A stored region or track, its (4,) hash, and its distance from what was asked for."""

    mark: Mark
    words: Array
    bits: int


class Offer(NamedTuple):
    """Some rows that show one picture, and whether that is nearly the corrected one."""

    rows: Array
    is_close: bool


def offers_like(
    session: Session, rows: Array, queries: Array, stored: Sequence[Place]
) -> list[Offer]:
    """Return what could be given the brand of these rows, nearest first.

    Args:
        queries: The (4, N) hashes of the rows.
        stored: The store's places that are like them.
    """
    brand_name = session.verdicts.labels(rows[:1])[0]
    found, places = (
        session.rows_for([place.mark for place in stored]) if stored else (rows[:0],) * 2
    )
    cards, verdicts = session.cards, session.verdicts
    is_named = verdicts.is_counted & (verdicts.brand_numbers == verdicts.brands.number(brand_name))
    same_picture = cards.groups.same_picture
    bits = distances(cards, queries)
    keys, texts = verdicts.table.text_keys
    legible = [number for number in set(texts[rows].tolist()) if is_distinctive(keys[number])]
    bits[np.isin(texts, legible)] = 0
    stored_bits = np.array([place.bits for place in stored], int)[places]
    np.minimum.at(bits, found, stored_bits)

    # A sure detection of another brand is no miss, however alike two boards are.
    is_doubtful = ~verdicts.is_counted | (verdicts.brand_numbers == verdicts.brands.number(UNKNOWN))
    is_near = bits <= np.where(is_doubtful, SIMILAR, same_picture)
    is_added = np.zeros(len(bits), bool)
    is_added[found] = ~cards.is_shown[found]
    is_added[np.concatenate(cards.corrections.twins)] = False
    is_added &= ~np.isin(verdicts.table.photo_numbers, list(verdicts.confirmed))
    is_offered = is_near & ~is_named & ~verdicts.is_marked & (cards.is_shown | is_added)
    is_offered[_at_the_place_of(cards, np.flatnonzero(is_offered), np.flatnonzero(is_named))] = (
        False
    )

    groups = cards.keys.copy()
    if stored:  # What no card shows is grouped here.
        leaders = leaders_of(np.column_stack([place.words for place in stored]), same_picture)[
            places
        ]
        groups[found] = np.where(is_added[found], -1 - leaders, groups[found])
    offered = np.flatnonzero(is_offered)
    offered = offered[np.argsort(bits[offered], kind="stable")]
    nearest = list(dict.fromkeys(groups[offered].tolist()))[:_MAX_OFFERS]
    members = (offered[groups[offered] == group] for group in nearest)
    return [Offer(own, bool(np.median(bits[own]) <= same_picture)) for own in members]


def _at_the_place_of(cards: Cards, rows: Array, others: Array) -> Array:
    table = cards.verdicts.table
    first, second = pairs_within(table.photo_numbers[rows], table.photo_numbers[others])
    boxes = table.logos.boxes
    return rows[first[paired_at_one_place(boxes[rows[first]], boxes[others[second]])]]
