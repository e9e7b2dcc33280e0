"""Following one logo through the footage, by matching its pixels."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from logocli._base import Array, Pixels, best_match, correlation
from logocli._video.footage import Footage

VISIBLE, CERTAIN = 0.72, 0.9  # Correlations with the template.
_MARGIN, _TEMPLATE_AREA = 0.12, 1600
_OTHER_COLOUR = 45
_REACH = 0.06  # Of the picture's width, from one probe to the next.
_SEARCHED_SECONDS, _CARRIED_SECONDS = 1.0, 5.0
_ZOOMS = 0.94, 1.06


@dataclass
class Trail:
    """Where a logo is, or would be, in each probe, and its `likeness` there: 0 if unseen."""

    boxes: Array
    likeness: Array

    @property
    def is_visible(self) -> Array:
        return self.likeness > 0

    def absorb(self, other: "Trail") -> None:
        better = other.likeness > self.likeness
        self.boxes[better], self.likeness[better] = other.boxes[better], other.likeness[better]


def follow(footage: Footage, seed: int, box: Array, shots: Collection[int]) -> Trail:
    """Follow the logo in a box of one probe, both ways. In other `shots`, look in its place."""
    count, template = len(footage.frames), _Template(footage.pictures[seed], box)
    trail = Trail(np.tile(box, (count, 1)), np.zeros(count))
    trail.likeness[seed] = 1
    own = np.flatnonzero(footage.shots == footage.shots[seed]).tolist()
    for probes in own[own.index(seed) :], own[own.index(seed) :: -1]:
        _follow_on(footage, template, trail, probes)
    for shot in set(shots) - {footage.shots[seed]}:
        probes = np.flatnonzero(footage.shots == shot).tolist()
        likeness = template.likeness(footage.pictures[probes[0]], box)
        trail.likeness[probes[0]] = likeness * (likeness >= VISIBLE)
        _follow_on(footage, template, trail, probes)
    return trail


def share_inside(boxes: Array, size: Array) -> Array:
    cut = boxes.clip(0, np.tile(size, 2))
    return (cut[..., 2:] - cut[..., :2]).prod(axis=-1) / (boxes[..., 2:] - boxes[..., :2]).prod(
        axis=-1
    )


def cut_out(picture: Pixels, box: Array, size: tuple[int, int]) -> Array:
    """Return a box of a picture at this size. Beyond the picture, its edge is repeated."""
    sides = np.maximum(np.rint(box[2:] - box[:2]), 1).astype(int).tolist()
    part = cv2.getRectSubPix(picture, sides, ((box[:2] + box[2:]) / 2 - 0.5).tolist())
    return cv2.resize(part, size, interpolation=cv2.INTER_AREA)


def _follow_on(footage: Footage, template: "_Template", trail: Trail, probes: list[int]) -> None:
    times, size, drift = footage.times, footage.size, np.zeros(4)
    seen = probes[0]
    for before, probe in pairwise(probes):
        picture, hidden_for = footage.pictures[probe], abs(times[before] - times[seen])
        carried = footage.carried(trail.boxes[before], before, probe)
        if hidden_for > _CARRIED_SECONDS and footage.motions[max(before, probe)] is not None:
            carried = trail.boxes[before]
        expected = carried + drift * (hidden_for < _SEARCHED_SECONDS)
        # What moves most in a plain picture may be a passer-by, and not the camera.
        guesses = [
            expected,
            *[trail.boxes[seen]] * (not np.array_equal(expected, trail.boxes[seen])),
        ]
        likeness, box = max(
            ((template.likeness(picture, x), x) for x in guesses), key=lambda x: x[0]
        )
        if likeness < CERTAIN and hidden_for < _SEARCHED_SECONDS:
            found = template.search(picture, expected, _REACH * size[0])
            likeness, box = max((likeness, box), found, key=lambda pair: pair[0])
        # A logo that is leaving the picture cannot be matched, but counts while half of it shows.
        if likeness < VISIBLE and seen == before and 0.5 <= share_inside(expected, size) < 0.97:
            likeness, box = (
                VISIBLE * (not np.allclose(expected, trail.boxes[before], atol=1)),
                expected,
            )
        if likeness >= VISIBLE and share_inside(box, size) >= 0.5:
            shift = ((box - carried)[:2] + (box - carried)[2:]) / 2
            drift = np.tile(shift, 2) * (seen == before and np.abs(shift).max() > 1)
            trail.boxes[probe], trail.likeness[probe], seen = box, likeness, probe
        else:
            trail.boxes[probe] = expected


class _Template:
    def __init__(self, picture: Pixels, box: Array) -> None:
        sides = (framed := _framed(box))[2:] - framed[:2]
        scale = min(1, math.sqrt(_TEMPLATE_AREA / sides.prod()))
        self._size = max(round(sides[0] * scale), 3), max(round(sides[1] * scale), 3)
        self._pixels = cut_out(picture, framed, self._size)
        self._colour, self._contrast = cv2.meanStdDev(self._pixels)

    def likeness(self, picture: Pixels, box: Array) -> float:
        if not 2 < (box[2:] - box[:2]).max() < 4 * max(picture.shape):
            return 0
        part = cut_out(picture, _framed(box), self._size)
        if cv2.norm(part, self._pixels, cv2.NORM_L1) < 3 * part.size:
            return 1
        colour, contrast = cv2.meanStdDev(part)
        # Correlation alone would match a blank board's noise, or the same shape in other colours.
        if (
            np.abs(colour - self._colour).max() > _OTHER_COLOUR
            or 2.5 * contrast.max() < self._contrast.max()
        ):
            return 0
        return correlation(part, self._pixels)

    def search(self, picture: Pixels, box: Array, reach: float) -> tuple[float, Array]:
        """Return the best match within `reach` of a box, and its likeness."""
        framed = _framed(box)
        if not 2 < (sides := framed[2:] - framed[:2]).max() < 4 * max(picture.shape):
            return 0, box
        step = sides / self._size
        steps = np.minimum(np.ceil(reach / step), 60).astype(int)
        around = framed + np.r_[-steps * step, steps * step]
        window = cut_out(picture, around, tuple((self._size + 2 * steps).tolist()))
        # Of several like boards, the nearest is the one.
        down, across = np.ogrid[-steps[1] : steps[1] + 1, -steps[0] : steps[0] + 1]
        penalty = 0.15 * np.hypot(down / steps[1], across / steps[0])
        offset = best_match(window, self._pixels, penalty)[0] - steps
        best = box + np.tile(offset * step, 2)
        if (likeness := self.likeness(picture, best)) >= CERTAIN or likeness < VISIBLE - 0.2:
            return likeness, best
        centre = np.tile(best[:2] + best[2:], 2) / 2
        zoomed = (centre + (best - centre) * zoom for zoom in _ZOOMS)
        return max(
            (likeness, best),
            *((self.likeness(picture, x) - 0.03, x) for x in zoomed),
            key=lambda x: x[0],
        )


def _framed(box: Array) -> Array:
    margin = np.maximum((box[2:] - box[:2]) * _MARGIN, 1.5)
    return box + np.r_[-margin, margin]
