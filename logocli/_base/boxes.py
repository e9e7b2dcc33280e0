"""Geometry of boxes, each a row of left, top, right and bottom.

Areas, intersections and overlaps also take turned boxes, as (N, 4, 2) convex quadrilaterals.
"""

import cv2
import numpy as np

from logocli._base.arrays import Array

_CORNER_EDGES = [[0, 1], [2, 1], [2, 3], [0, 3]]


def box_corners(boxes: Array) -> Array:
    """Return the (N, 4, 2) corners of boxes, clockwise from the top left."""
    return boxes if boxes.ndim == 3 else boxes[:, _CORNER_EDGES]


def box_bounds(boxes: Array) -> Array:
    """Return the (N, 4) upright boxes around (N, 4, 2) corners."""
    return np.hstack([boxes.min(axis=1), boxes.max(axis=1)]) if boxes.ndim == 3 else boxes


def box_areas(boxes: Array) -> Array:
    """Return the (N,) areas of N boxes."""
    if boxes.ndim == 3:  # Half of the cross product of the diagonals.
        return np.abs(np.linalg.det(boxes[:, 2:] - boxes[:, :2])) / 2
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def box_sides(boxes: Array) -> Array:
    """Return (N, 4) width, height, width and height: the scale of each edge's movement."""
    return np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def box_intersections(first: Array, second: Array) -> Array:
    """Return the (N, M) areas that N boxes share with M others."""
    rows, columns = box_bounds(first), box_bounds(second)
    across, down = (
        np.minimum(rows[:, None, end], columns[:, end])
        - np.maximum(rows[:, None, start], columns[:, start])
        for start, end in ((0, 2), (1, 3))
    )
    shared = np.maximum(across, 0) * np.maximum(down, 0)
    if 3 in (first.ndim, second.ndim):
        rows, columns = (box_corners(boxes).astype(np.float32) for boxes in (first, second))
        for row, column in np.argwhere(shared > 0):
            shared[row, column] = _convex_intersection(rows[row], columns[column])
    return shared


def box_overlaps(first: Array, second: Array) -> Array:
    """Return the (N, M) intersections over union of N boxes with M others."""
    shared = box_intersections(first, second)
    union = box_areas(first)[:, None] + box_areas(second)[None, :] - shared
    return shared / np.maximum(union, 1e-12)


def at_one_place(first: Array, second: Array) -> Array:
    """Return (N, M): whether half of the smaller box lies in the other, at an IoU of 0.1 or more.

    A logo's symbol, its word and the two together are then all at one place.
    """
    smaller = np.minimum(box_areas(first)[:, None], box_areas(second))
    return (2 * box_intersections(first, second) >= smaller) & (box_overlaps(first, second) >= 0.1)


def to_xywh(boxes: Array) -> Array:
    """Return boxes as COCO writes them: left, top, width, height."""
    return np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])


def from_xywh(boxes: Array) -> Array:
    """Return the corners of boxes given as left, top, width, height."""
    return np.hstack([boxes[:, :2], boxes[:, 2:] + boxes[:, :2]])


def _convex_intersection(first: Array, second: Array) -> float:
    # Far from the origin, single precision would lose the thickness of a thin board.
    return max(cv2.intersectConvexConvex(first - first[0], second - first[0])[0], 0)
