"""Which open boxes are like a given logo, or may show a sponsor that was missed."""

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.process import cdist

from logocli._base import UNKNOWN, Array, brand_key
from logocli._pipeline.appearance_hashes import BITS, bits_at, nearest_bits
from logocli._review.cards import Cards
from logocli._review.picture_groups import is_distinctive

SIMILAR = bits_at(cosine=0.58)
"""The most bits by which a logo that is offered as alike may differ."""
_QUERIES = 12
_MIN_TEXT_SIMILARITY = 60  # Of 100.


def hashes_of(cards: Cards, rows: Array) -> Array:
    """Return the (4, N) hashes of some of the rows' tracks, spread over their scores."""
    found, groups = cards.corrections.found, cards.groups
    tracks = found.tracks[cards.best_views(rows[rows < len(found)])]
    tracks = tracks[groups.has_hash[tracks]]
    return groups.words[:, tracks[:: max(1, -(-len(tracks) // _QUERIES))]]


def distances(cards: Cards, queries: Array) -> Array:
    """Return (rows,) the fewest bits by which each row differs from any of (4, N) hashes."""
    found, groups = cards.corrections.found, cards.groups
    bits = np.where(groups.has_hash, nearest_bits(groups.words, queries), BITS)[found.tracks]
    return np.pad(bits, (0, len(cards.keys) - len(bits)), constant_values=BITS)


def nearness_to_brand(cards: Cards, brand: int) -> Array:
    """Return (rows,), from 0 to 1, how much speaks for an open row's showing this brand.

    That is the best of the model's guess, the text that was read, and the look of its logos.
    """
    verdicts, (named, unknown) = cards.verdicts, cards.corrections.twins
    logos, is_brand = verdicts.table.logos, verdicts.brand_numbers == brand
    guesses = np.sqrt(logos.scores.clip(0, 1)) * (is_brand & verdicts.is_open)
    np.maximum.at(guesses, unknown, guesses[named])
    texts, numbers = verdicts.table.text_keys
    name = brand_key(verdicts.brands.names[brand])
    is_long = np.array([is_distinctive(text) and is_distinctive(name) for text in texts], bool)
    whole, part = (cdist([name], texts, scorer=x)[0] for x in (fuzz.ratio, fuzz.partial_ratio))
    spelling = np.interp(
        np.maximum(whole, 0.9 * part * is_long), (_MIN_TEXT_SIMILARITY, 100), (0, 1)
    )
    bits = distances(cards, hashes_of(cards, np.flatnonzero(is_brand & verdicts.is_counted)))
    look = np.interp(bits, (cards.groups.same_picture, SIMILAR), (1, 0))
    is_free = ~verdicts.is_counted | (verdicts.brand_numbers == verdicts.brands.number(UNKNOWN))
    return np.maximum.reduce([guesses, spelling[numbers], look]) * (verdicts.is_open & is_free)
