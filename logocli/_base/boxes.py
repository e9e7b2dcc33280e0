"""Geometry of boxes, each a row of left, top, right and bottom."""

import numpy as np

from logocli._base.arrays import Array


def box_areas(boxes: Array) -> Array:
    """Return the (N,) areas of (N, 4) boxes."""
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def box_sides(boxes: Array) -> Array:
    """Return (N, 4) width, height, width and height: the scale of each edge's movement."""
    return np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def box_intersections(first: Array, second: Array) -> Array:
    """Return the (N, M) areas that N boxes share with M others."""
    across, down = (
        np.minimum(first[:, None, end], second[:, end])
        - np.maximum(first[:, None, start], second[:, start])
        for start, end in ((0, 2), (1, 3))
    )
    return np.maximum(across, 0) * np.maximum(down, 0)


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
