"""Greedy non-maximum suppression."""

from collections.abc import Callable

import numpy as np

from logocli._base.arrays import Array
from logocli._base.boxes import box_areas

Suppresses = Callable[[int], Array]
"""Takes a box's row, and returns which of all the boxes must go if that one is kept."""


def nms(boxes: Array, overlap: float | Suppresses, limit: int | None = None) -> Array:
    """Return the rows of the (N, 4) boxes, given best first, that no earlier kept one suppresses.

    Args:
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


def _from_iou(boxes: Array, overlap: float) -> Suppresses:
    left, top, right, bottom = np.ascontiguousarray(boxes.T)
    shares = box_areas(boxes) * (overlap / (1 + overlap))

    def suppresses(row: int) -> Array:
        widths = np.minimum(right, right[row]) - np.maximum(left, left[row])
        heights = np.minimum(bottom, bottom[row]) - np.maximum(top, top[row])
        return np.maximum(widths, 0) * heights >= shares + shares[row]

    return suppresses
