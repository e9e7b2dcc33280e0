"""Greedy non-maximum suppression, and box voting."""

from collections.abc import Callable

import numpy as np

from logocli._base.arrays import Array
from logocli._base.boxes import at_one_place, box_areas, box_bounds, box_intersections, box_overlaps
from logocli._base.regions import Regions

Suppresses = Callable[[int], Array]
"""Takes a box's row, and returns which of all the boxes must go if that one is kept."""


def nms(boxes: Array, overlap: float | Suppresses, limit: int | None = None) -> Array:
    """Return the rows of the boxes, given best first, that no earlier kept one suppresses.

    Args:
        boxes: (N, 4) upright boxes, or the (N, 4, 2) corners of turned ones.
        overlap: The IoU from which a box suppresses another, or a rule of your own.
        limit: Stop once so many are kept.
    """
    suppresses = overlap if callable(overlap) else _from_iou(boxes, overlap)
    kept: list[int] = []
    free = np.ones(len(boxes), bool)
    while len(kept) != limit and free.any():
        kept.append(int(free.argmax()))
        free &= ~suppresses(kept[-1])
        free[kept[-1]] = False
    return np.array(kept, int)


def first_at_each_place(boxes: Array) -> Array:
    """Return the rows of the boxes, given best first, that lead at their `at_one_place`."""
    return nms(boxes, at_one_place(boxes, boxes).__getitem__)


def best_at_each_place(regions: Regions) -> Regions:
    """Return the best region at each place, whatever its label, best first."""
    ranked = regions.best_first()
    return ranked[first_at_each_place(ranked.outlines)]


def vote_boxes(kept: Array, voters: Array, weights: Array, min_iou: float) -> Array:
    """Box voting (Gidaris and Komodakis, 2015): move each kept box to the mean of those like it.

    Args:
        kept: (K, 4) boxes. Each must be among the voters, with a positive weight.
        voters: (N, 4) boxes. Each votes for the kept boxes that it overlaps by `min_iou`.
        weights: (N,) or (K, N) weights of the votes.

    Returns:
        (K, 4) boxes.
    """
    votes = (box_overlaps(kept, voters) >= min_iou) * weights
    return votes @ voters / votes.sum(axis=1, keepdims=True)


def _from_iou(boxes: Array, overlap: float) -> Suppresses:
    bounds, areas = box_bounds(boxes), box_areas(boxes)
    left, top, right, bottom = np.ascontiguousarray(bounds.T)
    shares = areas * (overlap / (1 + overlap))
    is_turned = areas < 0.999 * box_areas(bounds)

    def suppresses(row: int) -> Array:
        widths = np.minimum(right, right[row]) - np.maximum(left, left[row])
        heights = np.minimum(bottom, bottom[row]) - np.maximum(top, top[row])
        needed = shares + shares[row]
        is_covered = np.maximum(widths, 0) * heights >= needed
        # Turned boxes share no more than their upright ones, so few need the exact test.
        if boxes.ndim == 3 and (unsure := is_covered & (is_turned | is_turned[row])).any():
            is_covered[unsure] = box_intersections(boxes[[row]], boxes[unsure])[0] >= needed[unsure]
        return is_covered

    return suppresses
