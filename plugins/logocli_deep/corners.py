"""The corners of turned regions."""

import numpy as np

from logocli import CORNERS, Array, Regions, box_areas

_MAX_TURNED_SHARE = 0.8  # A quadrilateral that fills more of its upright box stays upright.


def reading_order(corners: Array) -> Array:
    """Rotate (4, 2) corners to start at the long side that points most nearly to the right."""
    sides = np.roll(corners, -1, axis=0) - corners
    lengths = np.linalg.norm(sides, axis=1)
    along = lengths > lengths.max() / 1.5
    rightwards = sides[:, 0] / np.maximum(lengths, 1e-6)
    return np.roll(corners, -int(np.where(along, rightwards, -2).argmax()), axis=0)


def upright_unless_slanted(regions: Regions) -> Regions:
    """Keep only the corners that are convex, and that leave out a good part of the upright box."""
    corners = np.clip(regions.corners, regions.boxes[:, None, :2], regions.boxes[:, None, 2:])
    is_slanted = _is_convex(corners)
    is_slanted &= box_areas(corners) < _MAX_TURNED_SHARE * box_areas(regions.boxes)
    upright = regions.without_columns(*CORNERS)
    if not is_slanted.any():
        return upright
    return upright.with_corners(np.where(is_slanted[:, None, None], corners, upright.corners))


def _is_convex(corners: Array) -> Array:
    edges = np.roll(corners, -1, axis=1) - corners
    turns = np.linalg.det(np.stack([edges, np.roll(edges, -1, axis=1)], axis=2))
    return (turns > 0).all(axis=1)
