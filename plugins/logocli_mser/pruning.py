"""Dropping near copies of boxes."""

import numpy as np
from numba import njit

from logocli import Array, Floats


@njit(cache=True, fastmath=True)
def distinct(boxes: Floats, overlap: float, limit: int) -> Array:
    """Return the rows of up to `limit` boxes, none at IoU `overlap` with an earlier one."""
    left, top, right, bottom, areas = np.empty((5, min(limit, len(boxes))), np.float32)
    kept = np.empty(len(left), np.int64)
    share, zero, count = np.float32(overlap / (1 + overlap)), np.float32(0), 0
    for index in range(len(boxes)):
        if count == limit:
            break
        x0, y0, x1, y1 = boxes[index]
        area, clashes = (x1 - x0) * (y1 - y0), 0
        for other in range(count):
            width = max(min(x1, right[other]) - max(x0, left[other]), zero)
            height = max(min(y1, bottom[other]) - max(y0, top[other]), zero)
            clashes += width * height >= share * (area + areas[other])
        if not clashes:
            left[count], top[count], right[count], bottom[count] = x0, y0, x1, y1
            areas[count], kept[count] = area, index
            count += 1
    return kept[:count]
