"""Upper bounds on a box's score that ignore which pyramid cell each patch falls in.

The per-cell bound is loose for a wide set of boxes, because its cells then overlap and no negative
score is certain. These bounds are tight in that case.
"""

import numpy as np
from numba import njit

from logocli import Array
from logocli_ess.pyramid import cell_count

# The scan works on whole blocks of this many rows and columns, which stay in vector registers.
_ROWS, _BLOCK = 4, 16


def upper_bound_map(maps: Array, levels: int) -> Array:
    """Reduce (cells, rows, columns) maps to (rows, columns): each level's maximum, summed."""
    total = np.zeros(maps.shape[1:])
    for level in range(1, levels + 1):
        total += maps[cell_count(level - 1) : cell_count(level)].max(axis=0)
    return total


@njit(cache=True, fastmath=True)
def edge_bounds(scores: Array) -> Array:
    """Return (2, columns + 1): the best box sum for each left edge, and for each right edge.

    Kadane's algorithm runs down the rows for every pair of edges at once. No bound is below 0.
    """
    columns = scores.shape[1]
    padded = (columns // _BLOCK + 1) * _BLOCK
    sums, rows = _integral_image(scores, padded)
    bounds = np.zeros((2, columns + 1))
    min_prefix, best = np.empty(padded), np.empty(padded)
    for left in range(columns):
        start = (left + 1) // _BLOCK * _BLOCK
        min_prefix[:], best[:] = 0, 0
        for row in range(1, rows + 1, _ROWS):
            left_sums = (
                sums[row, left],
                sums[row + 1, left],
                sums[row + 2, left],
                sums[row + 3, left],
            )
            for right in range(np.uint64(start), np.uint64(padded)):
                low, high = min_prefix[right], best[right]
                for offset in range(_ROWS):
                    band = sums[np.uint64(row + offset), right] - left_sums[offset]
                    low, high = min(low, band), max(high, band - low)
                min_prefix[right], best[right] = low, high
        for right in range(left + 1, columns + 1):
            bounds[0, left] = max(bounds[0, left], best[right])
            bounds[1, right] = max(bounds[1, right], best[right])
    return bounds


@njit(cache=True, fastmath=True)
def _integral_image(scores: Array, width: int) -> tuple[Array, int]:
    """Return an integral image, padded to whole blocks, and how many rows it has in use.

    Runs of rows without a positive score are collapsed to one: no best box ends inside such a run.
    """
    sums = np.zeros((len(scores) + _ROWS, width))
    rows = 0
    was_empty = False
    for line in scores:
        positives = 0
        for column in range(len(line)):
            positives += line[column] > 0
        above = sums[rows]
        rows += int(positives > 0 or not was_empty)
        was_empty = positives == 0
        here = sums[rows]
        run = 0.0
        for column in range(len(line)):
            run += line[column]
            here[column + 1] = above[column + 1] + run
    for row in range(rows + 1, rows + _ROWS):
        for column in range(width):
            sums[row, column] = sums[rows, column]
    return sums, rows
