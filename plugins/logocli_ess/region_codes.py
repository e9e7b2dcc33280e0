"""The patches of a region at a fixed size, pooled over its pyramid."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from logocli import Array, Floats, Photo, Pixels, State
from logocli_ess.grids import resized
from logocli_ess.patches import dense_patches
from logocli_ess.pyramid import cells_of

SIDES = (12, 7)
"""A region is stretched to a square of each of these many patches a side."""

_STEP = 5
_CONTEXT = 0.08
_SHARPNESS = 2.0


def region_patches(photo: Photo, boxes: Array, colour: bool) -> Pixels:
    """Return (boxes, patches, 166) values, of all the squares in turn."""
    margins = np.tile(boxes[:, 2:] - boxes[:, :2], 2) * _CONTEXT * np.array([-1, -1, 1, 1])
    wider = np.clip(boxes + margins, 0, [photo.width, photo.height] * 2)
    corners = np.hstack([np.floor(wider[:, :2]), np.ceil(wider[:, 2:])]).astype(int)
    described = []
    for left, top, right, bottom in corners:
        pixels, squares = photo.pixels[top:bottom, left:right], []
        for side in SIDES:
            pixels = resized(pixels, side * _STEP, side * _STEP)
            squares.append(dense_patches(pixels, _STEP, colour).reshape(side * side, -1))
        described.append(np.concatenate(squares))
    return np.array(described)


def pool_values(patches: Pixels, levels: int) -> Floats:
    """Return each cell's mean patch, less the mean's own mean, with each level of unit length."""
    sums = _memberships(levels) @ patches.astype(np.float32)
    return _joined(sums - sums.mean(axis=2, keepdims=True), levels)


def pool_residuals(patches: Pixels, levels: int, vocabulary: State) -> Floats:
    """Return, for each cell and word, how the word's patches differ from it (VLAD)."""
    centres = vocabulary["centres"]
    points = (patches - vocabulary["mean"]) @ vocabulary["axes"]
    nearness = _SHARPNESS * (points @ centres.T - (centres**2).sum(axis=1) / 2)
    shares = np.exp(np.maximum(nearness - nearness.max(axis=2, keepdims=True), -20))
    shares /= shares.sum(axis=2, keepdims=True)
    weights = _memberships(levels)[:, None] * shares.transpose(0, 2, 1)[:, None]
    residuals = weights @ points[:, None] - weights.sum(axis=3, keepdims=True) * centres
    return _joined(np.sign(residuals) * np.sqrt(np.abs(residuals)), levels)


def learn_vocabulary(samples: Sequence[Pixels], words: int, components: int, seed: int) -> State:
    """Return the principal axes of patches, partly whitened, and k-means centres along them."""
    from sklearn.cluster import MiniBatchKMeans

    patches = np.concatenate(samples).astype(np.float32)
    mean = patches.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(patches, rowvar=False))
    axes = axes[:, -components:] / (np.abs(variances[-components:]) + 1) ** 0.25
    points = (patches - mean) @ axes
    spread = points.std() or 1.0
    clusters = MiniBatchKMeans(min(words, len(points)), random_state=seed % 2**32)
    centres = clusters.fit(points / spread).cluster_centers_
    return {"mean": mean, "axes": (axes / spread).astype("f4"), "centres": centres.astype("f4")}


@cache
def _memberships(levels: int) -> Floats:
    """Return (cells, patches): each square's patches have the same weight in all."""
    squares = []
    for side in SIDES:
        cells = cells_of((0, 0, side, side), levels)
        masks = np.zeros((len(cells), side, side), np.float32)
        for mask, cell in zip(masks, cells, strict=True):
            mask[cell] = 1 / mask[cell].size
        squares.append(masks.reshape(len(cells), -1))
    return np.hstack(squares)


def _joined(cells: Floats, levels: int) -> Floats:
    ends = np.cumsum(np.arange(1, levels) ** 2)
    blocks = [block.reshape(len(cells), -1) for block in np.split(cells, ends, axis=1)]
    lengths = (np.linalg.norm(block, axis=1, keepdims=True) + 1e-6 for block in blocks)
    return np.hstack([block / length for block, length in zip(blocks, lengths, strict=True)])
