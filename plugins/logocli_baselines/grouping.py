"""Hierarchical grouping, from Uijlings et al., "Selective Search for Object Recognition" (2013)."""

import heapq

import cv2
import numpy as np
from numba import njit

from logocli import Array, Pixels

_COLOUR_BINS = 25
_DIRECTIONS = 8
_MAGNITUDE_BINS = 10


def group_segments(planes: Pixels, segments: Array) -> Array:
    """Return (2N - 1, 4) boxes: the N segments, then each merge of the most similar neighbours."""
    smooth = cv2.GaussianBlur(planes.astype(np.float32), (0, 0), 1)
    dx, dy = (cv2.Sobel(smooth, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    magnitudes, angles = cv2.cartToPolar(dx, dy)
    count = int(segments.max()) + 1
    sides = [(segments[:, :-1], segments[:, 1:]), (segments[:-1], segments[1:])]
    pairs = np.hstack(
        [np.sort([first[first != second], second[first != second]], 0) for first, second in sides]
    )
    neighbours = np.divmod(np.unique(pairs[0] * count + pairs[1]), count)
    return _merge(*_describe(planes, magnitudes, angles, segments, count), *neighbours)


@njit(cache=True, fastmath=True)
def _describe(
    planes: Array, magnitudes: Array, angles: Array, segments: Array, count: int
) -> tuple[Array, Array, Array]:
    """Return boxes, sizes, and colour then texture histograms that each sum to 1.

    All three have room for the merges to come.
    """
    height, width, depth = planes.shape
    boxes, sizes = np.zeros((2 * count - 1, 4), np.int64), np.zeros(2 * count - 1)
    boxes[:, 0], boxes[:, 1] = width, height
    bins = _COLOUR_BINS + _DIRECTIONS * _MAGNITUDE_BINS
    histograms = np.zeros((2 * count - 1, depth * bins), np.float32)
    for y in range(height):
        for x in range(width):
            segment = segments[y, x]
            boxes[segment, 0], boxes[segment, 1] = (
                min(boxes[segment, 0], x),
                min(boxes[segment, 1], y),
            )
            boxes[segment, 2], boxes[segment, 3] = max(boxes[segment, 2], x + 1), y + 1
            sizes[segment] += 1
            for plane in range(depth):
                histograms[segment, plane * bins + planes[y, x, plane] * _COLOUR_BINS // 256] += 1
                direction = int(angles[y, x, plane] * _DIRECTIONS / (2 * np.pi) + 0.5) % _DIRECTIONS
                magnitude = min(int(np.sqrt(magnitudes[y, x, plane])), _MAGNITUDE_BINS - 1)
                texture = _COLOUR_BINS + direction * _MAGNITUDE_BINS + magnitude
                histograms[segment, plane * bins + texture] += 1
    for segment in range(count):
        for index in range(depth * bins):
            histograms[segment, index] /= depth * sizes[segment]
    return boxes, sizes, histograms


@njit(cache=True, fastmath=True)
def _similarity(
    boxes: Array, sizes: Array, histograms: Array, first: int, second: int, area: float
) -> float:
    intersection = np.float32(0)
    for index in range(histograms.shape[1]):
        intersection += min(histograms[first, index], histograms[second, index])
    width = max(boxes[first, 2], boxes[second, 2]) - min(boxes[first, 0], boxes[second, 0])
    height = max(boxes[first, 3], boxes[second, 3]) - min(boxes[first, 1], boxes[second, 1])
    joint_size = sizes[first] + sizes[second]
    return float(
        intersection + (1 - joint_size / area) + (1 - (width * height - joint_size) / area)
    )


@njit(cache=True)
def _merge(boxes: Array, sizes: Array, histograms: Array, firsts: Array, seconds: Array) -> Array:
    area = sizes.sum()
    new = (len(sizes) + 1) // 2
    queue = [
        (-_similarity(boxes, sizes, histograms, first, second, area), first, second)
        for first, second in zip(firsts, seconds)  # noqa: B905 (numba has no `strict`)
    ]
    heapq.heapify(queue)
    merged = np.zeros(len(sizes), np.bool_)
    compared = np.zeros(len(sizes), np.int64)
    while new < len(sizes):
        _, first, second = heapq.heappop(queue)
        if merged[first] or merged[second]:
            continue
        merged[first] = merged[second] = True
        sizes[new] = sizes[first] + sizes[second]
        for index in range(histograms.shape[1]):
            counts = (
                sizes[first] * histograms[first, index] + sizes[second] * histograms[second, index]
            )
            histograms[new, index] = counts / sizes[new]
        for axis in range(2):
            boxes[new, axis] = min(boxes[first, axis], boxes[second, axis])
            boxes[new, axis + 2] = max(boxes[first, axis + 2], boxes[second, axis + 2])
        for pair in range(len(firsts)):
            if merged[firsts[pair]]:
                firsts[pair] = new
            if merged[seconds[pair]]:
                seconds[pair] = new
            neighbour = min(firsts[pair], seconds[pair])
            if neighbour < new == max(firsts[pair], seconds[pair]) and compared[neighbour] != new:
                compared[neighbour] = new
                heapq.heappush(
                    queue,
                    (-_similarity(boxes, sizes, histograms, neighbour, new, area), neighbour, new),
                )
        new += 1
    return boxes
