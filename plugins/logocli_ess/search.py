"""Efficient subwindow search: the best of all rectangles, by branch and bound.

After Lampert, Blaschko and Hofmann (2009), as used by Feng et al. (section 4.2). A box's score
is the sum, over the cells of its pyramid, of that cell's own map. A set of boxes is eight
numbers: the least and the greatest left, right, top and bottom. Its bound is the minimum of
several upper bounds, so the search is exact.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from logocli import Array
from logocli_ess.bounds import edge_bounds, upper_bound_map
from logocli_ess.pyramid import GridBox

_LEFT, _RIGHT, _TOP, _BOTTOM = 0, 2, 4, 6
_inner = njit(cache=True, error_model="numpy", forceinline=True)


class Window(NamedTuple):
    """A box and its score. It is `proven` the best unless the search ran out of splits."""

    box: GridBox
    score: float
    proven: bool
    splits: int


def best_window(maps: Array, levels: int, min_score: float, max_splits: int) -> Window | None:
    """Return the best box of (cells, rows, columns) maps, if one is found to beat `min_score`."""
    upper = upper_bound_map(maps, levels)
    if np.maximum(upper, 0).sum() <= min_score:
        return None
    x_bounds = edge_bounds(upper)
    if x_bounds.max() <= min_score:
        return None
    limits = (*x_bounds, *edge_bounds(np.ascontiguousarray(upper.T)))
    sums = _integrals(maps, upper)
    edges, score, proven, splits = _search(sums, limits, levels, min_score, max_splits)
    if score <= min_score:
        return None
    left, right, top, bottom = edges[::2].tolist()
    return Window((left, top, right, bottom), score, proven, splits)


def best_windows(
    maps: Array, levels: int, min_score: float, max_splits: int, count: int
) -> list[Window]:
    """Return up to `count` boxes that do not overlap, each the best once the others are removed."""
    found: list[Window] = []
    while len(found) < count and (window := best_window(maps, levels, min_score, max_splits)):
        found.append(window)
        left, top, right, bottom = window.box
        # Low enough that no box containing a removed patch can beat `min_score`.
        forbidden = -1 - np.maximum(upper_bound_map(maps, levels), 0).sum() - abs(min_score)
        maps = maps.copy()
        maps[:, top:bottom, left:right] = forbidden
    return found


@njit(cache=True, fastmath=True)
def _integrate(scores: Array, sums: Array) -> None:
    """Write the (rows + 1, columns + 1, 2) running sums of positive and of negative scores."""
    sums[0] = 0
    for row in range(len(scores)):
        line, above, here = scores[row], sums[row], sums[row + 1]
        positive = negative = here[0, 0] = here[0, 1] = 0.0
        for column in range(len(line)):
            positive += max(line[column], 0)
            negative += min(line[column], 0)
            here[column + 1, 0] = above[column + 1, 0] + positive
            here[column + 1, 1] = above[column + 1, 1] + negative


@njit(cache=True)
def _integrals(maps: Array, upper: Array) -> Array:
    """Return the integral images of each cell's map and, last, of their `upper_bound_map`."""
    cells, rows, columns = maps.shape
    sums = np.empty((cells + 1, rows + 1, columns + 1, 2))
    for cell in range(cells):
        _integrate(maps[cell], sums[cell])
    _integrate(upper, sums[cells])
    return sums


@_inner
def _edge(sets: Array, node: int, side: int, part: int, level: int) -> tuple[int, int]:
    """Return the minimum and maximum position of a cell's edge over a set of boxes."""
    rest = level - part
    least = np.uint32(rest * sets[node, side] + part * sets[node, side + 2])
    greatest = np.uint32(rest * sets[node, side + 1] + part * sets[node, side + 3])
    return least // np.uint32(level), greatest // np.uint32(level)  # type: ignore[return-value]


@_inner
def _sum(sums: Array, cell: int, sign: int, left: int, top: int, right: int, bottom: int) -> float:
    if right <= left or bottom <= top:
        return 0.0
    lower = sums[cell, bottom, right, sign] - sums[cell, bottom, left, sign]
    return lower - (sums[cell, top, right, sign] - sums[cell, top, left, sign])


@_inner
def _bound(sums: Array, levels: int, sets: Array, node: int) -> float:
    """Sum over cells: positive scores in a cell's largest extent, negative ones in its smallest."""
    total = 0.0
    cell = 0
    for level in range(1, levels + 1):
        top = _edge(sets, node, _TOP, 0, level)
        for row in range(level):
            bottom = _edge(sets, node, _TOP, row + 1, level)
            left = _edge(sets, node, _LEFT, 0, level)
            for column in range(level):
                right = _edge(sets, node, _LEFT, column + 1, level)
                total += _sum(sums, cell, 0, left[0], top[0], right[1], bottom[1])
                total += _sum(sums, cell, 1, left[1], top[1], right[0], bottom[0])
                cell += 1
                left = right
            top = bottom
    return total


@_inner
def _single_map_bound(sums: Array, sets: Array, node: int) -> float:
    """Bound a set on the `upper_bound_map`, as if the pyramid had one level."""
    edges = sets[node]
    last = len(sums) - 1
    positive = _sum(sums, last, 0, edges[_LEFT], edges[_TOP], edges[_RIGHT + 1], edges[_BOTTOM + 1])
    return positive + _sum(
        sums, last, 1, edges[_LEFT + 1], edges[_TOP + 1], edges[_RIGHT], edges[_BOTTOM]
    )


@_inner
def _copy(source: Array, target: Array) -> None:
    """Numba takes seconds to compile the assignment of one array to another."""
    for index in range(8):
        target[index] = source[index]


@_inner
def _split(sets: Array, node: int, other: int) -> int:
    """Bisect a set's widest interval into `node` and `other`; return its side, or -1 if none."""
    widest, width = 0, 0
    for side in range(0, 8, 2):
        if sets[node, side + 1] - sets[node, side] > width:
            widest, width = side, sets[node, side + 1] - sets[node, side]
    if width == 0:
        return -1
    _copy(sets[node], sets[other])
    sets[node, widest + 1] = sets[node, widest] + width // 2
    sets[other, widest] = sets[node, widest + 1] + 1
    # Only boxes with some width and height are kept, so neither half is ever empty.
    for start in (_LEFT, _TOP):
        sets[node, start + 1] = min(sets[node, start + 1], sets[node, start + 3] - 1)
        sets[other, start + 2] = max(sets[other, start + 2], sets[other, start] + 1)
    return widest


@_inner
def _push(bounds: Array, nodes: Array, size: int, bound: float, node: int) -> None:
    position = size
    while position and bounds[(position - 1) >> 1] <= bound:
        parent = (position - 1) >> 1
        bounds[position], nodes[position] = bounds[parent], nodes[parent]
        position = parent
    bounds[position], nodes[position] = bound, node


@_inner
def _pop(bounds: Array, nodes: Array, size: int) -> None:
    last, position = size - 1, 0
    while 2 * position + 1 < last:
        child = 2 * position + 1 + int(bounds[2 * position + 2] > bounds[2 * position + 1])
        if bounds[child] <= bounds[last]:
            break
        bounds[position], nodes[position] = bounds[child], nodes[child]
        position = child
    bounds[position], nodes[position] = bounds[last], nodes[last]


@njit(cache=True, error_model="numpy")
def _greedy_descent(sums: Array, levels: int, start: Array) -> tuple[Array, float]:
    """Return the box reached by always taking the half with the higher bound."""
    pair = np.empty((2, 8), np.int32)
    kept, spare = 0, 1
    _copy(start, pair[kept])
    while _split(pair, kept, spare) >= 0:
        if _bound(sums, levels, pair, spare) > _bound(sums, levels, pair, kept):
            kept, spare = spare, kept
    return pair[kept], _bound(sums, levels, pair, kept)


@njit(cache=True, error_model="numpy")
def _search(
    sums: Array, limits: tuple[Array, ...], levels: int, min_score: float, max_splits: int
) -> tuple[Array, float, bool, int]:
    rows, columns = sums.shape[1] - 1, sums.shape[2] - 1
    sets = np.empty((max_splits + 2, 8), np.int32)
    bounds, nodes = np.empty(max_splits + 2), np.empty(max_splits + 2, np.int64)
    _copy(np.array([0, columns - 1, 1, columns, 0, rows - 1, 1, rows], np.int32), sets[0])
    bounds[0], nodes[0] = _bound(sums, levels, sets, 0), 0
    size = 1
    # An initial solution ends the search at once on a flat map, where many sets tie.
    box, score = _greedy_descent(sums, levels, sets[0])
    splits = 0
    while size and bounds[0] > max(score, min_score):
        node, parent_bound = nodes[0], bounds[0]
        if splits == max_splits:
            last_box, last_score = _greedy_descent(sums, levels, sets[node])
            if last_score > score:
                box, score = last_box, last_score
            return box, score, False, splits
        side = _split(sets, node, splits + 1)
        if side < 0:
            return sets[node].copy(), _bound(sums, levels, sets, node), True, splits
        splits += 1
        _pop(bounds, nodes, size)
        size -= 1
        for half in (node, splits):
            bound = -np.inf
            for position in range(sets[half, side], sets[half, side + 1] + 1):
                bound = max(bound, limits[side // 2][position])
            bound = min(bound, parent_bound, _single_map_bound(sums, sets, half))
            if levels > 1 and bound > max(score, min_score):
                bound = min(bound, _bound(sums, levels, sets, half))
            if bound > max(score, min_score):
                _push(bounds, nodes, size, bound, half)
                size += 1
    return box, score, True, splits
