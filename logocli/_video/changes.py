"""Choosing what to look at, so that what a fixed camera has shown is not searched again."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from logocli._base import Array, Pixels
from logocli._video.plan import Box, Look, Patch

WORKING_SIDE = 320
_CELL = 6
_LEVELS, _PIXELS = 28, 3  # A cell has changed if so many of its pixels differ by so much.
_OTHER_CAMERA = 0.3
_MOST_PATCHED = 0.45
_WHOLE_LOOKS = 0, 3, 9  # A logo is named from several frames, so these of a camera are searched.
_CAMERAS, _REMEMBERED = 6, 8
_SETTLED_CELLS, _LEAST_CELLS = 5, 2
_GUTTER = 12
_SAMPLES_IN_A_MOSAIC = 20
_MOVING_STRIDE = 3

Pictures = Sequence[tuple[Pixels, Pixels] | None]
Part = tuple[Array, Box]


@dataclass
class _Camera:
    """The last `seen` pictures of one view, in which all that they show has been searched.

    `searched` is the sample of the last of them.
    """

    number: int
    seen: deque[Pixels] = field(default_factory=lambda: deque(maxlen=_REMEMBERED))
    first: Pixels | None = None
    samples: int = 0
    searched: int = 0

    def unseen(self, picture: Pixels) -> Array:
        known = [*self.seen, *[self.first] * (self.first is not None)]
        return np.all([_changed(picture, other) for other in known if other is not None], axis=0)


def plan_looks(pictures: Pictures, size: tuple[int, int]) -> tuple[list[int], list[Look]]:
    """Return each sample's camera, and the looks.

    Args:
        pictures: Each sample, shrunk, and a frame just after it; None for one to search whole.
        size: That of the video's frames.
    """
    cameras, numbers, looks, changed = list[_Camera](), [], [], []
    for sample, pair in enumerate(pictures):
        camera, boxes, resting = _Camera(sample), None, list[Box]()
        if pair:
            shares = [_changed(pair[0], other.seen[-1]).mean() for other in cameras]
            if shares and min(shares) < _OTHER_CAMERA:
                camera = cameras.pop(int(np.argmin(shares)))
                if camera.samples not in _WHOLE_LOOKS:
                    parts = list(_new_parts(camera.unseen(pair[0]), size))
                    boxes = _moving_boxes(parts, _still(pictures, sample), size)
                    resting = _resting_boxes(parts, ~_changed(*pair))
            else:
                camera.first = pair[0]
            # What moves is followed from the samples beside it, so few need a search.
            if boxes and sample - camera.searched < _MOVING_STRIDE and _goes_on(pictures, sample):
                boxes = resting
            else:
                camera.seen.append(pair[0])
                camera.searched = sample
            camera.samples += 1
            cameras = [*cameras[1 - _CAMERAS :], camera]
        numbers.append(camera.number)
        if boxes is None:
            looks.append(Look(sample))
        else:
            changed += [(sample, box) for box in boxes]
    return numbers, sorted([*looks, *_mosaics(changed, size)], key=lambda look: look.samples)


def _goes_on(pictures: Pictures, sample: int) -> bool:
    """Return whether the next sample is of the same camera."""
    own, after = (*pictures[sample : sample + 2], None)[:2]
    return bool(own and after and _changed(own[0], after[0]).mean() < _OTHER_CAMERA)


def _still(pictures: Pictures, sample: int) -> Array:
    """Return the cells that stay as they are: for a moment, and up to any next sample."""
    own, after = (*pictures[sample : sample + 2], None)[:2]
    assert own
    later = [own[1], *([after[0]] if after and _goes_on(pictures, sample) else [])]
    return ~np.any([_changed(own[0], picture) for picture in later], axis=0)


def _changed(first: Pixels, second: Pixels) -> Array:
    red, green, blue = cv2.split(cv2.absdiff(first, second))
    differs = (np.maximum(np.maximum(red, green), blue) > _LEVELS).astype(np.float32)
    grid = [max(round(side / _CELL), 1) for side in differs.shape[::-1]]
    return cv2.resize(differs, grid, interpolation=cv2.INTER_AREA) * _CELL**2 > _PIXELS - 0.5


def _moving_boxes(
    parts: Sequence[Part], is_still: Array, size: tuple[int, int]
) -> list[Box] | None:
    """Return boxes around what is new, or None if the whole frame should be searched.

    That is so if something new stands still, as a changed board or a caption does: the change may
    be only a part of it, and what is around it tells a logo from a word.
    """
    if any(_has_settled(cells, is_still) for cells, _ in parts):
        return None
    area = sum((right - left) * (bottom - top) for _, (left, top, right, bottom) in parts)
    return [box for _, box in parts] if area < _MOST_PATCHED * size[0] * size[1] else None


def _resting_boxes(parts: Sequence[Part], is_still: Array) -> list[Box]:
    """Return boxes around what is new and stands still for now. It may be in this sample alone."""
    return [box for cells, box in parts if _has_settled(cells, is_still)]


def _has_settled(cells: Array, is_still: Array) -> bool:
    return bool(cells.sum() >= _SETTLED_CELLS and is_still[cells].mean() > 0.9)


def _new_parts(unseen: Array, size: tuple[int, int]) -> Iterator[Part]:
    """Yield the cells of each connected change, and a box around it in the frame's pixels."""
    grown = cv2.dilate(unseen.astype(np.uint8), np.ones((3, 3), np.uint8))
    count, parts, stats, _ = cv2.connectedComponentsWithStats(grown)
    to_pixels = np.tile(np.array(size) / unseen.shape[::-1], 2)
    for part in range(1, count):
        cells, (left, top, width, height, _) = unseen & (parts == part), stats[part]
        if cells.sum() >= _LEAST_CELLS:
            box = np.rint(np.array([left, top, left + width, top + height]) * to_pixels)
            yield cells, tuple(box.astype(int).tolist())


def _mosaics(changed: Sequence[tuple[int, Box]], size: tuple[int, int]) -> Iterator[Look]:
    """Pack the boxes of successive samples into pictures no larger than a frame."""
    waiting: list[tuple[int, Box]] = []
    for new in changed:
        is_far = waiting and new[0] - waiting[0][0] >= _SAMPLES_IN_A_MOSAIC
        if waiting and (is_far or not _packed([*waiting, new], size)):
            yield Look(patches=_packed(waiting, size))
            waiting = []
        waiting.append(new)
    if waiting:
        yield Look(patches=_packed(waiting, size))


def _packed(boxes: Sequence[tuple[int, Box]], size: tuple[int, int]) -> tuple[Patch, ...]:
    """Return the boxes packed, tallest first, or nothing if they do not fit.

    Each takes the smallest free rectangle that holds it, which is then cut in two.
    """
    patches, free = [], [(0, 0, size[0] + _GUTTER, size[1] + _GUTTER)]
    for sample, box in sorted(boxes, key=lambda entry: entry[1][1] - entry[1][3]):
        width, height = box[2] - box[0] + _GUTTER, box[3] - box[1] + _GUTTER
        if not (fitting := [room for room in free if room[2] >= width and room[3] >= height]):
            return ()
        free.remove(room := min(fitting, key=lambda room: room[2] * room[3]))
        x, y, across, down = room
        patches.append(Patch(sample, box, (x, y)))
        is_row = down - height > across - width
        free.append((x + width, y, across - width, height if is_row else down))
        free.append((x, y + height, across if is_row else width, down - height))
    return tuple(patches)
