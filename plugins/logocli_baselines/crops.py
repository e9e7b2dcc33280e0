"""The 50x50 pictures that the small network sees."""

import cv2
import numpy as np

from logocli import (
    BACKGROUND,
    Array,
    Example,
    Labels,
    Photo,
    Pixels,
    Regions,
    box_areas,
    box_overlaps,
    box_sides,
)

SIDE = 50

_COPIES = 6
_JITTER = 0.08
_RANDOM_BOXES = 16


def crop_boxes(photo: Photo, boxes: Array) -> Pixels:
    """Return (boxes, 50, 50, 3) pixels, cut from a Gaussian pyramid to avoid aliasing."""
    halvings = np.maximum(np.log2(box_areas(boxes) / SIDE**2) / 2, 0).astype(int)
    pyramid = [photo.pixels]
    for _ in range(halvings.max(initial=0)):
        pyramid.append(np.asarray(cv2.pyrDown(pyramid[-1]), np.uint8))
    shrunk = boxes / 2.0 ** halvings[:, None]
    corners = np.hstack([np.floor(shrunk[:, :2]), np.ceil(shrunk[:, 2:])]).astype(int).tolist()
    crops = np.empty((len(boxes), SIDE, SIDE, 3), np.uint8)
    for crop, level, (left, top, right, bottom) in zip(crops, halvings, corners, strict=True):
        cv2.resize(pyramid[level][top:bottom, left:right], (SIDE, SIDE), crop)
    return crops


def training_crops(seeded_view: tuple[int, Example]) -> tuple[Pixels, Labels]:
    """Return jittered crops of a view's logos, and random ones of its background."""
    seed, view = seeded_view
    rng = np.random.default_rng(seed)
    logos = view.truth[np.repeat(np.arange(len(view.truth)), _COPIES)]
    sides = box_sides(logos.boxes)
    jitter = np.clip(rng.normal(0, _JITTER, sides.shape), -0.3, 0.3)
    size = np.array([view.width, view.height])
    centres = rng.random((_RANDOM_BOXES, 2)) * size
    halves = np.exp(rng.uniform(-3.8, -1.2, (_RANDOM_BOXES, 1)) + rng.normal(0, 0.3, centres.shape))
    random = np.hstack([centres - halves * size, centres + halves * size])
    random = random[box_overlaps(random, view.truth.boxes).max(axis=1, initial=0) < 0.3]
    regions = Regions(
        np.vstack([logos.boxes + sides * jitter, random]),
        labels=[*logos.labels, *[BACKGROUND] * len(random)],
    ).clipped(view.width, view.height)
    return crop_boxes(view.load(), regions.boxes), regions.labels
