"""The gradient histogram of Shi et al. (2002), as section 2.2 of Aoki et al. uses it."""

from collections.abc import Sequence

import cv2
import numpy as np
from numba import njit

from logocli import Array, Floats, box_areas

_SIDE = 50
_FINE_BLOCKS, _BLOCKS = 9, 5
_FINE_DIRECTIONS, _DIRECTIONS = 32, 16
LENGTH = _BLOCKS * _BLOCKS * _DIRECTIONS
_BATCH = 32


def _downsampling_matrix(fine: int, coarse: int, cyclic: bool) -> Floats:
    """Return the (coarse, fine) matrix that filters by 1 4 6 4 1 and keeps every second value."""
    matrix = np.zeros((coarse, fine), np.float32)
    for row in range(coarse):
        for column, weight in enumerate((1, 4, 6, 4, 1), 2 * row - 2):
            if cyclic or 0 <= column < fine:
                matrix[row, column % fine] = weight
    return matrix / matrix.sum(axis=1, keepdims=True)


_PER_AXIS = _downsampling_matrix(_FINE_BLOCKS, _BLOCKS, cyclic=False)
_SPATIAL = np.kron(_PER_AXIS, _PER_AXIS)
_ANGULAR = _downsampling_matrix(_FINE_DIRECTIONS, _DIRECTIONS, cyclic=True).T.copy()


def grey_pyramid(pixels: Array) -> list[Array]:
    """Return grey images, each half the size of the last, until one is smaller than a crop."""
    levels = [cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)]
    while min(levels[-1].shape) >= _SIDE:
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return levels


def gradient_histograms(pyramid: Sequence[Array], boxes: Floats, signed: bool) -> Floats:
    """Return (N, 400) mean gradient magnitudes: 5 rows by 5 columns by 16 directions.

    Each box is resampled to 50 by 50 Roberts gradients, which are summed in 9 by 9 blocks and 32
    directions, then halved. Unless `signed`, the directions span half a turn, so that a light
    mark on dark equals a dark one on light.
    """
    steps = np.sqrt(box_areas(boxes)) / _SIDE
    levels = np.clip(np.log2(steps) + 0.5, 0, len(pyramid) - 1).astype(int)
    bins_per_radian = _FINE_DIRECTIONS / (2 * np.pi if signed else np.pi)
    histograms = np.empty((len(boxes), LENGTH), np.float32)
    for level in np.unique(levels):
        rows = np.flatnonzero(levels == level)
        for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
            falling, rising = _roberts(pyramid[level], boxes[batch] / np.float32(2**level))
            magnitudes, angles = cv2.cartToPolar(falling, rising)
            fine = _sum_blocks(magnitudes, angles, np.float32(bins_per_radian))
            histograms[batch] = (_SPATIAL @ (fine @ _ANGULAR)).reshape(-1, LENGTH)
    return histograms / (_SIDE / _FINE_BLOCKS) ** 2


@njit(cache=True, fastmath=True)
def _roberts(grey: Array, boxes: Floats) -> tuple[Floats, Floats]:
    """Return the two diagonal differences, (N, 2500) each, of bilinear samples of the boxes."""
    falling, rising = np.empty((2, len(boxes), _SIDE * _SIDE), np.float32)
    crop = np.empty((_SIDE + 1, _SIDE + 1), np.float32)
    for index, (left, top, right, bottom) in enumerate(boxes):
        lefts, rights, x_weights = _taps(left, right, grey.shape[1])
        uppers, lowers, y_weights = _taps(top, bottom, grey.shape[0])
        for y in range(_SIDE + 1):
            upper, lower = grey[uppers[y]], grey[lowers[y]]
            for x in range(_SIDE + 1):
                above, below = np.float32(upper[lefts[x]]), np.float32(lower[lefts[x]])
                above += x_weights[x] * (np.float32(upper[rights[x]]) - above)
                below += x_weights[x] * (np.float32(lower[rights[x]]) - below)
                crop[y, x] = above + y_weights[y] * (below - above)
        for y in range(_SIDE):
            for x in range(_SIDE):
                falling[index, y * _SIDE + x] = crop[y + 1, x + 1] - crop[y, x]
                rising[index, y * _SIDE + x] = crop[y + 1, x] - crop[y, x + 1]
    return falling, rising


@njit(cache=True)
def _taps(start: float, end: float, length: int) -> tuple[Array, Array, Floats]:
    """Return the two pixel indices and the interpolation weight for each of 51 even positions."""
    positions = np.clip(np.linspace(start, end, _SIDE + 1) - 0.5, 0, length - 1)
    before = positions.astype(np.uint32)
    after = np.minimum(before + 1, length - 1).astype(np.uint32)
    return before, after, (positions - before).astype(np.float32)


@njit(cache=True, fastmath=True)
def _sum_blocks(magnitudes: Array, angles: Array, bins_per_radian: np.float32) -> Floats:
    """Return (N, 81, 32) sums of the magnitudes, by block and by nearest direction."""
    blocks = ((np.arange(_SIDE) + 0.5) * _FINE_BLOCKS / _SIDE).astype(np.int32)
    starts = ((blocks.reshape(-1, 1) * _FINE_BLOCKS + blocks) * _FINE_DIRECTIONS).ravel()
    sums = np.zeros((len(magnitudes), _FINE_BLOCKS**2 * _FINE_DIRECTIONS), np.float32)
    for index in range(len(magnitudes)):
        for pixel in range(_SIDE * _SIDE):
            direction = np.int32(angles[index, pixel] * bins_per_radian + np.float32(0.5))
            cell = np.uint32(starts[pixel] + (direction & (_FINE_DIRECTIONS - 1)))
            sums[index, cell] += magnitudes[index, pixel]
    return sums.reshape(len(magnitudes), _FINE_BLOCKS**2, _FINE_DIRECTIONS)
