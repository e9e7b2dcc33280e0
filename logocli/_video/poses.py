"""A pose is the 3 x 3 affine matrix that takes the unit square to a logo's place in a frame."""

import numpy as np

from logocli._base import Array

UNIT_SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
_EDGE = 1.5  # Pixels.


def pose_of(corners: Array) -> Array:
    """Return the pose nearest to (4, 2) clockwise corners. Its x axis is the more level side."""
    axes = np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]]) @ corners / 2
    if abs(axes[0, 0]) < abs(axes[1, 0]):
        axes = np.array([-axes[1], axes[0]])
    pose = np.eye(3)
    pose[:2, :2], pose[:2, 2] = axes.T, corners.mean(axis=0) - axes.sum(axis=0) / 2
    return pose


def corners_of(poses: Array, points: Array = UNIT_SQUARE) -> Array:
    """Return (..., points, 2): where (..., 3, 3) poses take the `points`."""
    return points @ poses[..., :2, :2].swapaxes(-1, -2) + poses[..., None, :2, 2]


def centre_of(poses: Array) -> Array:
    return poses[..., :2, :] @ np.array([0.5, 0.5, 1])


def shifted(pose: Array, shift: Array) -> Array:
    moved = pose.copy()
    moved[:2, 2] += shift
    return moved


def is_cut_off(boxes: Array, size: tuple[int, int]) -> Array:
    """Return which of (N, 4) boxes touch the edge of a frame of this size."""
    return np.any((boxes[:, :2] < _EDGE) | (boxes[:, 2:] > np.subtract(size, _EDGE)), axis=1)
