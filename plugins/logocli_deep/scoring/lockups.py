"""Joining the parts of one logo that were found apart: its symbol and its word, or two words."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from logocli import Array, box_areas, box_intersections

_WHOLE_NAME = 1.3  # Parts that spell more than this between them are two logos.
_GAP, _WORD_GAP = 0.6, 4.0  # In heights of the lower part.
_MOST_GROWTH = 5
_CLEAR_EMBLEM, _SURE_BOX = 0.7, 0.8


@dataclass
class Part:
    """A box, the brand's log-odds there, and the share of its name that is read in it."""

    box: Array
    odds: float
    spelt: float
    row: int = 0  # The region that it came from.
    has_symbol: bool = False
    has_grown: bool = False


def joined(parts: list[Part], symbols: Array, objectness: Callable[[Array], float]) -> list[Part]:
    """Return one brand's logos from its parts, which come with the best framed first.

    Args:
        symbols: Boxes of clear logos without text that no brand claims.
        objectness: Gives the proposer's chance that a box is a logo's.
    """
    likely = [part for part in parts if part.odds > -1]
    if not any(part.odds > 0 and part.spelt for part in likely):
        return parts
    pool = [*likely, *(Part(box, -np.inf, 0) for box in symbols)]
    boxes, gone = np.array([part.box for part in pool]), set[int]()
    gaps = _gaps(boxes, np.array([part.spelt for part in pool]))
    for first, second in sorted(np.argwhere(gaps <= 1).tolist(), key=lambda at: gaps[*at]):
        if gone.isdisjoint([first, second]) and _absorb(pool[first], pool[second], objectness):
            gone.add(second)
    logos = [part for index, part in enumerate(likely) if index not in gone]
    return [*_outermost(logos), *(part for part in parts if part.odds <= -1)]


def hull(first: Array, second: Array) -> Array:
    return np.r_[np.minimum(first, second)[:2], np.maximum(first, second)[2:]]


def _absorb(first: Part, second: Part, objectness: Callable[[Array], float]) -> bool:
    """Make `first` stand for both, if they can be one logo."""
    symbols = [part.has_symbol or not part.spelt for part in (first, second)]
    if all(symbols) or first.spelt + second.spelt > _WHOLE_NAME or max(first.odds, second.odds) < 0:
        return False
    if (box := _box_of_both(first, second, objectness)) is not first.box:
        first.box, first.has_grown = box, box is not second.box
    first.odds, first.spelt = max(first.odds, second.odds), first.spelt + second.spelt
    first.has_symbol = any(symbols)
    return True


def _box_of_both(first: Part, second: Part, objectness: Callable[[Array], float]) -> Array:
    """Return the box around both parts, unless the proposer is sure that one is the logo."""
    whole = hull(first.box, second.box)
    if first.spelt and second.spelt:
        return whole
    # Many an emblem is a logo in itself, and the word near it only repeats the name.
    emblem = second if first.spelt else first
    if emblem.odds > 0 and objectness(emblem.box) > max(_CLEAR_EMBLEM, objectness(whole)):
        return emblem.box
    if objectness(whole) >= 0.7 * objectness(first.box):
        return whole
    growth = np.divide(*box_areas(np.array([whole, first.box])))
    is_loose_word = first.spelt and objectness(first.box) <= _SURE_BOX
    return whole if is_loose_word and growth < _MOST_GROWTH else first.box


def _outermost(parts: list[Part]) -> list[Part]:
    """Drop the parts that lie within one that has grown."""
    boxes = np.array([part.box for part in parts])
    areas = box_areas(boxes)
    within = (box_intersections(boxes, boxes) > 0.7 * areas[:, None]) & (areas[:, None] < areas)
    within &= np.array([part.has_grown for part in parts])
    for inner, outer in np.argwhere(within):
        parts[outer].odds = max(parts[outer].odds, parts[inner].odds)
    return [part for part, outer in zip(parts, within, strict=True) if not outer.any()]


def _gaps(boxes: Array, spelt: Array) -> Array:
    """Return how far apart each two boxes are, as a share of the most that one logo's parts are."""
    sides, areas = boxes[:, 2:] - boxes[:, :2], box_areas(boxes)
    ends, starts = (
        np.minimum(boxes[:, None], boxes)[..., 2:],
        np.maximum(boxes[:, None], boxes)[..., :2],
    )
    shared, shorter = ends - starts, np.minimum(sides[:, None], sides)
    stacked, beside = np.moveaxis(shared > 0.6 * shorter, 2, 0)
    # An unread box of the same shape as a word is the next board, and no symbol.
    shapes = sides[:, 0] / sides[:, 1]
    next_board = (spelt == 0)[:, None] & (shapes[:, None] > np.maximum(0.8 * shapes, 2.2))
    alike = (areas[:, None] < 8 * areas) & (areas < 8 * areas[:, None])
    lined_up = (stacked ^ beside) & alike & ~(beside & (next_board | next_board.T))
    is_word = (spelt > 0) & (spelt < 0.8)
    gaps = (
        -shared.min(axis=2)
        / shorter[..., 1]
        / np.where(is_word[:, None] & is_word, _WORD_GAP, _GAP)
    )
    return np.where(np.triu(lined_up, 1), gaps, np.inf)
