"""Finding the cuts between shots, as the frames go by."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from logocli._base import Array
from logocli._formats.media.frames import Frame

_SIZE = 48, 27
_CHANGED_LEVELS, _CHANGED_SHARE = 12, 0.4
_BLACK_LEVEL = 24
_NEAR_FRAMES, _NEAR_SECONDS = 2, 0.25
_SPIKE = 2.2
_OTHER_COLOURS = 0.4


class _Thumbnail(NamedTuple):
    """`change` is the mean difference from the frame before, in levels."""

    frame: Frame
    pixels: Array
    change: float


def mark_cuts(frames: Iterable[Frame]) -> Iterator[tuple[Frame, bool]]:
    """Yield each frame, and whether it begins a shot. So does one after a loss or of a new size."""
    window = deque[_Thumbnail | None]([None] * (2 * _NEAR_FRAMES + 2), 2 * _NEAR_FRAMES + 2)
    for frame in chain(frames, [None] * _NEAR_FRAMES):
        if frame is None:
            window.append(None)
        else:
            pixels, last = frame.pixels(_SIZE), window[-1]
            window.append(_Thumbnail(frame, pixels, _change(last.pixels, pixels) if last else 0))
        if current := window[_NEAR_FRAMES + 1]:
            yield current.frame, _is_cut(list(window), _NEAR_FRAMES + 1)


def _is_cut(window: Sequence[_Thumbnail | None], index: int) -> bool:
    """True if most of the picture changes, and far more than in the frames nearby.

    A pan changes much in every frame, and after a flash the picture comes back.
    """
    before, after = window[index - 1 : index + 1]
    if not (before and after):
        return True
    if before.frame.end < after.frame.time or before.frame.size != after.frame.size:
        return True
    # Black bars around the picture never change.
    is_lit = np.maximum(before.pixels, after.pixels).max(axis=2) > _BLACK_LEVEL
    is_picture = is_lit.any(axis=1)[:, None] & is_lit.any(axis=0)
    is_changed = cv2.absdiff(before.pixels, after.pixels).max(axis=2) > _CHANGED_LEVELS
    if is_changed[is_picture].sum() <= _CHANGED_SHARE * max(is_picture.sum(), is_picture.size / 5):
        return False
    near = {
        other: thumbnail
        for other, thumbnail in enumerate(window)
        if other not in (0, index) and thumbnail and window[other - 1]
        if abs(thumbnail.frame.time - after.frame.time) < _NEAR_SECONDS
    }
    for other in near:
        first, last = window[min(index, other) - 1], window[max(index, other)]
        if first and last and _change(first.pixels, last.pixels) < after.change / 2:
            return False
    is_sudden = after.change > _SPIKE * max((each.change for each in near.values()), default=0)
    pictures = before.pixels[is_picture], after.pixels[is_picture]
    return is_sudden or _colour_change(*pictures) > _OTHER_COLOURS


def _change(before: Array, after: Array) -> float:
    return cv2.norm(before, after, cv2.NORM_L1) / before.size


def _colour_change(*pictures: Array) -> float:
    """One less the intersection of two histograms of 64 colours."""
    counts = [np.bincount((pixels // 64) @ [16, 4, 1], minlength=64) for pixels in pictures]
    return 1 - float(np.minimum(*counts).sum() / counts[0].sum())
