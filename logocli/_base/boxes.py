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
    if boxes.ndim != 3:
        return boxes
    by_corner = boxes.swapaxes(0, 1).copy()  # NumPy is slow to reduce a short inner axis.
    return np.concatenate([by_corner.min(axis=0), by_corner.max(axis=0)], 1)


def box_areas(boxes: Array) -> Array:
    """Return the (N,) areas of N boxes."""
    if boxes.ndim == 3:  # Half of the cross product of the diagonals.
        (x0, x1), (y0, y1) = (boxes[:, 2:] - boxes[:, :2]).T
        return np.abs(x0 * y1 - x1 * y0) / 2
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def box_sides(boxes: Array) -> Array:
    """Return (N, 4) width, height, width and height: the scale of each edge's movement."""
    return np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def box_intersections(first: Array, second: Array) -> Array:
    """Return the (N, M) areas that N boxes share with M others."""
    shared = _upright_intersections(box_bounds(first)[:, None], box_bounds(second))
    if 3 in (first.ndim, second.ndim):
        rows, columns = np.nonzero(shared)
        if first is second:  # Each pair is then clipped only once.
            rows, columns = rows[rows < columns], columns[rows < columns]
        shared[rows, columns] = paired_intersections(first[rows], second[columns])
        if first is second:
            shared[columns, rows] = shared[rows, columns]
            np.fill_diagonal(shared, box_areas(first))
    return shared


def paired_intersections(first: Array, second: Array) -> Array:
    """Return the (N,) areas that N boxes share, each with its row of N others."""
    bounds = box_bounds(first), box_bounds(second)
    shared = _upright_intersections(*bounds)
    if 3 in (first.ndim, second.ndim):
        first, second = box_corners(first), box_corners(second)
        is_turned = (first != box_corners(bounds[0])) | (second != box_corners(bounds[1]))
        rows = np.flatnonzero(is_turned.any(axis=(1, 2)) & (shared > 0))
        # Far from the origin, single precision would lose the thickness of a thin board.
        moved = (
            (corners[rows] - first[rows, :1]).astype(np.float32) for corners in (first, second)
        )
        shared[rows] = [max(area, 0) for area, _ in map(cv2.intersectConvexConvex, *moved)]
    return shared


def box_overlaps(first: Array, second: Array) -> Array:
    """Return the (N, M) intersections over union of N boxes with M others."""
    return _iou(box_intersections(first, second), box_areas(first)[:, None], box_areas(second))


def paired_overlaps(first: Array, second: Array) -> Array:
    """Return the (N,) intersections over union of N boxes, each with its row of N others."""
    return _iou(paired_intersections(first, second), box_areas(first), box_areas(second))


def at_one_place(first: Array, second: Array) -> Array:
    """Return (N, M): whether half of the smaller box lies in the other, at an IoU of 0.1 or more.

    A logo's symbol, its word and the two together are then all at one place.
    """
    areas = box_areas(first)[:, None], box_areas(second)
    return _share_a_place(box_intersections(first, second), *areas)


def paired_at_one_place(first: Array, second: Array) -> Array:
    """Return (N,): whether N boxes are `at_one_place`, each with its row of N others."""
    return _share_a_place(paired_intersections(first, second), box_areas(first), box_areas(second))


def to_xywh(boxes: Array) -> Array:
    """Return boxes as COCO writes them: left, top, width, height."""
    return np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])


def from_xywh(boxes: Array) -> Array:
    """Return the corners of boxes given as left, top, width, height."""
    return np.hstack([boxes[:, :2], boxes[:, 2:] + boxes[:, :2]])


def _upright_intersections(first: Array, second: Array) -> Array:
    across, down = (
        np.minimum(first[..., end], second[..., end])
        - np.maximum(first[..., start], second[..., start])
        for start, end in ((0, 2), (1, 3))
    )
    return np.maximum(across, 0) * np.maximum(down, 0)


def _iou(shared: Array, first_areas: Array, second_areas: Array) -> Array:
    return shared / np.maximum(first_areas + second_areas - shared, 1e-12)


def _share_a_place(shared: Array, *areas: Array) -> Array:
    return (2 * shared >= np.minimum(*areas)) & (_iou(shared, *areas) >= 0.1)
