"""Joining the parts of one logo that were found apart: its symbol and its word, or two words."""

from collections.abc import Callable

import numpy as np

from logocli import Array, Regions, box_areas

_WHOLE_NAME = 1.3  # Parts that spell more than this between them are two logos.
K = dict(lend=-1.0, c=2.0, voter=0.6, sym=0.45, most=9, whole=0.7, grow=1)
_GAP = 0.5  # Of the lesser height.


def joined_lockups(found: Regions, spelt: Array, is_logo: Callable[[Array], float]) -> Regions:
    """Return one brand's logos, which are given with the best-framed first.

    Args:
        spelt: The share of the name that is read in each.
        is_logo: Gives the proposer's chance that a box is a logo's.
    """
    boxes, scores, spelt = found.boxes.copy(), found.scores.copy(), spelt.copy()
    kept = np.ones(len(found), bool)
    gaps = _gaps(boxes, spelt)
    gaps[~np.outer(scores > -1, scores > -1) | (np.maximum.outer(scores, scores) < 0)] = np.inf
    has_symbol = spelt == 0
    for first, second in zip(*np.unravel_index(np.argsort(gaps, axis=None), gaps.shape), strict=True):
        if gaps[first, second] > _GAP:
            break
        is_one = 0 < spelt[first] + spelt[second] <= _WHOLE_NAME
        if kept[first] and kept[second] and is_one and not has_symbol[[first, second]].all():
            pair = boxes[[first, second]]
            whole = np.r_[pair[:, :2].min(axis=0), pair[:, 2:].max(axis=0)]
            # Many an emblem is a logo in itself, and the word near it only repeats the name.
            if spelt[[first, second]].all() or is_logo(whole) >= K["whole"] * is_logo(boxes[first]):
                boxes[first] = whole
            scores[first], kept[second] = max(scores[[first, second]]), False
            spelt[first] += spelt[second]
            has_symbol[first] |= has_symbol[second]
    return Regions(boxes, scores, found.labels)[kept]


def _gaps(boxes: Array, spelt: Array) -> Array:
    """Return the distance between each two boxes that line up, in heights; else infinity."""
    sides, areas = boxes[:, 2:] - boxes[:, :2], box_areas(boxes)
    shared = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
    shorter = np.minimum(sides[:, None], sides)
    stacked, beside = np.moveaxis(shared > 0.6 * shorter, 2, 0)
    # An unread box as long as the word beside it is the next board, and no symbol.
    next_board = (spelt == 0)[:, None] & (sides[:, None, 0] > 0.75 * sides[:, 0])
    beside = beside & ~(next_board | next_board.T)
    lined_up = (stacked | beside) & (areas[:, None] < 8 * areas) & (areas < 8 * areas[:, None])
    gaps = -shared.min(axis=2) / shorter[..., 1]
    return np.where(np.triu(lined_up, 1), gaps, np.inf)
