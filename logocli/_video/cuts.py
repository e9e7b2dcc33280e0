"""Finding the cuts between shots."""

import cv2
import numpy as np

from logocli._base import Array, Pixels

_SIZE = 48, 27
_CHANGED_LEVELS, _CHANGED_SHARE = 12, 0.4
_NEAR_SECONDS = 0.25
_SPIKE = 2.2
_OTHER_COLOURS = 0.4


def thumbnail(pixels: Pixels) -> Array:
    return cv2.resize(pixels, _SIZE, interpolation=cv2.INTER_AREA)


def find_cuts(times: Array, thumbnails: Array) -> Array:
    """Return which frames begin a shot: most of the picture changes, and far more than nearby.

    A pan changes much in every frame, and after a flash the picture comes back.
    """
    changes = np.array([0, *map(_change, thumbnails, thumbnails[1:])])
    is_cut = np.zeros(len(times), bool)
    for frame in np.flatnonzero(changes > _CHANGED_LEVELS * _CHANGED_SHARE).tolist():
        before, after = thumbnails[frame - 1], thumbnails[frame]
        near = [
            other
            for other in range(max(frame - 2, 1), min(frame + 3, len(times)))
            if other != frame and abs(times[other] - times[frame]) < _NEAR_SECONDS
        ]
        is_flash = any(
            _change(thumbnails[min(frame, other) - 1], thumbnails[max(frame, other)])
            < changes[frame] / 2
            for other in near
        )
        is_sudden = changes[frame] > _SPIKE * changes[near].max(initial=0)
        is_wide = (cv2.absdiff(before, after).max(axis=2) > _CHANGED_LEVELS).mean() > _CHANGED_SHARE
        is_cut[frame] = (
            is_wide
            and not is_flash
            and (is_sudden or _colour_change(before, after) > _OTHER_COLOURS)
        )
    return is_cut


def _change(before: Array, after: Array) -> float:
    return cv2.norm(before, after, cv2.NORM_L1) / before.size


def _colour_change(*thumbnails: Array) -> float:
    counts = [np.bincount(((one // 64) @ [16, 4, 1]).ravel(), minlength=64) for one in thumbnails]
    return 1 - float(np.minimum(*counts).sum() / counts[0].sum())
