"""The patches of a region at a fixed size, pooled over its pyramid."""

from functools import cache

import numpy as np

from logocli import Array, Floats, Photo, Pixels, box_sides
from logocli_ess.grids import resized
from logocli_ess.patches import dense_patches
from logocli_ess.pyramid import cells_of

# A region is stretched to a square of each of these many patches a side.
_SIDES = (12, 7)
_STEP = 5
_CONTEXT = 0.08


def region_patches(photo: Photo, boxes: Array, colour: bool) -> Pixels:
    """Return (boxes, patches, 166) descriptors: the 12x12 grid's patches, then the 7x7's."""
    margins = box_sides(boxes) * _CONTEXT * np.array([-1, -1, 1, 1])
    wider = np.clip(boxes + margins, 0, [photo.width, photo.height] * 2)
    corners = np.hstack([np.floor(wider[:, :2]), np.ceil(wider[:, 2:])]).astype(int)
    described = []
    for left, top, right, bottom in corners:
        pixels = photo.pixels[top:bottom, left:right]
        squares = []
        for side in _SIDES:
            pixels = resized(pixels, side * _STEP, side * _STEP)
            squares.append(dense_patches(pixels, _STEP, colour).reshape(side * side, -1))
        described.append(np.concatenate(squares))
    return np.array(described)


def pool_patches(patches: Pixels, levels: int) -> Floats:
    """Return a row of unit length for each region: its cells' mean patches, each centred on 0.

    Every level has the same weight, however many cells it has.
    """
    means = _pooling_weights(levels) @ patches.astype(np.float32)
    means -= means.mean(axis=2, keepdims=True)
    ends = np.cumsum(np.arange(1, levels) ** 2)
    blocks = [block.reshape(len(means), -1) for block in np.split(means, ends, axis=1)]
    units = [block / (np.linalg.norm(block, axis=1, keepdims=True) + 1e-6) for block in blocks]
    return np.hstack(units) / np.float32(levels**0.5)


@cache
def _pooling_weights(levels: int) -> Floats:
    """Return (cells, patches) weights that average each cell's patches, once for each grid size."""
    squares = []
    for side in _SIDES:
        cells = cells_of((0, 0, side, side), levels)
        masks = np.zeros((len(cells), side, side), np.float32)
        for mask, cell in zip(masks, cells, strict=True):
            mask[cell] = 1 / mask[cell].size
        squares.append(masks.reshape(len(cells), -1))
    return np.hstack(squares)
