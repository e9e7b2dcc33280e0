"""Moving a named region towards the box that a person would draw."""

import numpy as np

from logocli import Array, Floats

_RIDGE = 3.0
_FARTHEST = 0.3


def fit_offsets(points: Floats, boxes: Floats, targets: Floats) -> Floats:
    """Return (D + 1, 4) ridge weights from features to each edge's move, as a share of its side."""
    inputs = _with_ones(points)
    moves = (targets - boxes) / _sides(boxes)
    gram = inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, inputs.T @ moves).astype(np.float32)


def move_boxes(points: Floats, boxes: Floats, weights: Floats) -> Floats:
    """Return the boxes moved by (N, D + 1, 4) weights, one set for each."""
    moves = np.einsum("nd,nde->ne", _with_ones(points), weights)
    return boxes + np.clip(moves, -_FARTHEST, _FARTHEST) * _sides(boxes)


def _with_ones(points: Floats) -> Floats:
    return np.hstack([points, np.ones((len(points), 1), np.float32)])


def _sides(boxes: Array) -> Array:
    return np.tile(boxes[:, 2:] - boxes[:, :2], 2)
