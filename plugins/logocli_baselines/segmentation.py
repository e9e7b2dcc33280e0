"""Felzenszwalb and Huttenlocher, "Efficient Graph-Based Image Segmentation" (2004)."""

import cv2
import numpy as np
from numba import njit

from logocli import Array, Pixels

_SIGMA = 0.8
# Edge weights are scaled by this to 16-bit integers, which NumPy radix-sorts in linear time.
_WEIGHT_SCALE = 128


def segment(planes: Pixels, scale: float, min_area: int) -> Array:
    """Return (height, width) segment labels from 0, for (height, width, 3) values."""
    smooth = cv2.GaussianBlur(planes.astype(np.float32), (0, 0), _SIGMA)
    ends, weights = _edges(smooth)
    order = np.argsort(weights, kind="stable")
    pixels = planes.shape[0] * planes.shape[1]
    return _join(ends, weights, order, pixels, scale * _WEIGHT_SCALE, min_area).reshape(
        planes.shape[:2]
    )


@njit(cache=True, fastmath=True)
def _edges(planes: Array) -> tuple[Array, Array]:
    """Return the pairs of neighbouring pixels, diagonals too, and their distances in colour."""
    height, width, depth = planes.shape
    ends, weights = np.empty((4 * height * width, 2), np.int32), np.empty(4 * height * width, "u2")
    count = 0
    for y in range(height):
        for x in range(width):
            for other_y, other_x in ((y, x + 1), (y + 1, x - 1), (y + 1, x), (y + 1, x + 1)):
                if other_y < height and 0 <= other_x < width:
                    squares = 0.0
                    for plane in range(depth):
                        squares += (planes[y, x, plane] - planes[other_y, other_x, plane]) ** 2
                    ends[count, 0], ends[count, 1] = y * width + x, other_y * width + other_x
                    weights[count] = np.sqrt(squares) * _WEIGHT_SCALE
                    count += 1
    return ends[:count], weights[:count]


@njit(cache=True, inline="always")
def _root(parents: Array, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@njit(cache=True)
def _join(
    ends: Array, weights: Array, order: Array, pixels: int, scale: float, min_area: int
) -> Array:
    parents, sizes = np.arange(pixels).astype(np.int32), np.ones(pixels, np.int32)
    thresholds = np.full(pixels, scale, np.float32)
    for merging_small in (False, True):
        remaining = 0
        for edge in order:
            first, second = _root(parents, ends[edge, 0]), _root(parents, ends[edge, 1])
            if first == second:
                continue
            if sizes[first] < sizes[second]:
                first, second = second, first
            similar = weights[edge] <= min(thresholds[first], thresholds[second])
            if sizes[second] < min_area if merging_small else similar:
                parents[second] = first
                sizes[first] += sizes[second]
                thresholds[first] = weights[edge] + scale / sizes[first]
            else:
                order[remaining] = edge
                remaining += 1
        order = order[:remaining]
    labels = np.cumsum(parents == np.arange(pixels)) - 1
    return np.array([labels[_root(parents, pixel)] for pixel in range(pixels)])
