"""Hierarchical grouping, from Uijlings et al., "Selective Search for Object Recognition" (2013)."""

import heapq

import cv2
import numpy as np
from numba import njit

from logocli import Array, Pixels

_COLOUR_BINS = 25
_DIRECTIONS = 8
_STRENGTH_BINS = 10


def group_segments(planes: Pixels, segments: Array) -> Array:
    """Return the boxes of the segments, then of each merge of the most alike neighbours."""
    smooth = cv2.GaussianBlur(planes.astype(np.float32), (0, 0), 1)
    across, down = (cv2.Sobel(smooth, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    strengths, angles = cv2.cartToPolar(across, down)
    count = int(segments.max()) + 1
    sides = [(segments[:, :-1], segments[:, 1:]), (segments[:-1], segments[1:])]
    pairs = np.hstack(
        [np.sort([one[one != other], other[one != other]], 0) for one, other in sides]
    )
    neighbours = np.divmod(np.unique(pairs[0] * count + pairs[1]), count)
    return _merge(*_describe(planes, strengths, angles, segments, count), *neighbours)


@njit(cache=True, fastmath=True)
def _describe(
    planes: Array, strengths: Array, angles: Array, segments: Array, count: int
) -> tuple[Array, Array, Array]:
    """Return boxes, sizes, and colour then texture histograms that each sum to 1.

    All three have room for the merges to come.
    """
    height, width, depth = planes.shape
    boxes, sizes = np.zeros((2 * count - 1, 4), np.int64), np.zeros(2 * count - 1)
    boxes[:, 0], boxes[:, 1] = width, height
    bins = _COLOUR_BINS + _DIRECTIONS * _STRENGTH_BINS
    histograms = np.zeros((2 * count - 1, depth * bins), np.float32)
    for y in range(height):
        for x in range(width):
            own = segments[y, x]
            boxes[own, 0], boxes[own, 1] = min(boxes[own, 0], x), min(boxes[own, 1], y)
            boxes[own, 2], boxes[own, 3] = max(boxes[own, 2], x + 1), y + 1
            sizes[own] += 1
            for plane in range(depth):
                histograms[own, plane * bins + planes[y, x, plane] * _COLOUR_BINS // 256] += 1
                direction = int(angles[y, x, plane] * _DIRECTIONS / (2 * np.pi) + 0.5) % _DIRECTIONS
                strength = min(int(np.sqrt(strengths[y, x, plane])), _STRENGTH_BINS - 1)
                texture = _COLOUR_BINS + direction * _STRENGTH_BINS + strength
                histograms[own, plane * bins + texture] += 1
    for own in range(count):
        for index in range(depth * bins):
            histograms[own, index] /= depth * sizes[own]
    return boxes, sizes, histograms


@njit(cache=True, fastmath=True)
def _similarity(
    boxes: Array, sizes: Array, histograms: Array, one: int, other: int, area: float
) -> float:
    shared = np.float32(0)
    for index in range(histograms.shape[1]):
        shared += min(histograms[one, index], histograms[other, index])
    width = max(boxes[one, 2], boxes[other, 2]) - min(boxes[one, 0], boxes[other, 0])
    height = max(boxes[one, 3], boxes[other, 3]) - min(boxes[one, 1], boxes[other, 1])
    together = sizes[one] + sizes[other]
    return float(shared + (1 - together / area) + (1 - (width * height - together) / area))


@njit(cache=True)
def _merge(boxes: Array, sizes: Array, histograms: Array, firsts: Array, seconds: Array) -> Array:
    area, new = sizes.sum(), (len(sizes) + 1) // 2
    queue = [
        (-_similarity(boxes, sizes, histograms, one, other, area), one, other)
        for one, other in zip(firsts, seconds)  # noqa: B905 (numba has no `strict`)
    ]
    heapq.heapify(queue)
    merged = np.zeros(len(sizes), np.bool_)
    compared = np.zeros(len(sizes), np.int64)
    while new < len(sizes):
        _, one, other = heapq.heappop(queue)
        if merged[one] or merged[other]:
            continue
        merged[one] = merged[other] = True
        sizes[new] = sizes[one] + sizes[other]
        for index in range(histograms.shape[1]):
            counts = sizes[one] * histograms[one, index] + sizes[other] * histograms[other, index]
            histograms[new, index] = counts / sizes[new]
        for axis in range(2):
            boxes[new, axis] = min(boxes[one, axis], boxes[other, axis])
            boxes[new, axis + 2] = max(boxes[one, axis + 2], boxes[other, axis + 2])
        for pair in range(len(firsts)):
            if merged[firsts[pair]]:
                firsts[pair] = new
            if merged[seconds[pair]]:
                seconds[pair] = new
            near = min(firsts[pair], seconds[pair])
            if near < new == max(firsts[pair], seconds[pair]) and compared[near] != new:
                compared[near] = new
                heapq.heappush(
                    queue, (-_similarity(boxes, sizes, histograms, near, new, area), near, new)
                )
        new += 1
    return boxes
