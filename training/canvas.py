"""A synthetic picture and its boxes."""

from dataclasses import dataclass, field
from enum import IntEnum

import cv2
import numpy as np

import surfaces
from logocli import Array, Pixels, augmentation, box_bounds, box_corners, box_sides

Rng = np.random.Generator
Count = int | np.integer
ROW_LENGTH = 14
_MIN_ASPECT = 1.7  # A squarer logo gains nothing from being turned.


class Kind(IntEnum):
    """What a box holds."""

    REAL = 0
    DRAWN = 1
    SYMBOL = 2  # The symbol or initial within a drawn logo, or a real logo without lettering.
    IGNORED = 3  # Neither logo nor background: lettering, or a logo that is tiny or cut off.
    PARTLY_LABELLED = 4  # Part of a real photo, which may hold logos that nobody boxed.


@dataclass
class Canvas:
    """A picture, its `boxes`, and the brand of each in `names`, where known.

    A row of `boxes` has four edges, a `Kind`, how far its corners can be trusted from 0 to 1, and
    the eight values of `logocli.CORNERS`.
    """

    pixels: Array
    boxes: list[list[float]] = field(default_factory=list)
    names: list[str] = field(default_factory=list)

    @property
    def size(self) -> Array:
        return np.array(self.pixels.shape[1::-1])

    @property
    def table(self) -> Array:
        return np.array(self.boxes, np.float32).reshape(-1, ROW_LENGTH)

    def add(
        self,
        box: Array,
        kind: Kind,
        window: tuple[int, ...] | None = None,
        name: str = "",
        corners: Array | None = None,
        trust: float = 1,
    ) -> None:
        """Record a box. One that is mostly cut off, or tiny, is neither logo nor background.

        Args:
            corners: (4, 2). They are stretched to fit the box, and count only for a long logo.
        """
        window = window or (0, 0, *self.size)
        visible = np.clip(box, window[:2] * 2, window[2:] * 2)
        sides = visible[2:] - visible[:2]
        if sides.min() > 1:
            share = sides.prod() / (box[2:] - box[:2]).prod()
            is_usable = (share > 0.5 and sides.min() > 4) or kind == Kind.PARTLY_LABELLED
            if is_usable or kind != Kind.SYMBOL:
                shape = [trust if share > 0.9 else 0, *corner_offsets(corners)]
                self.boxes.append([*visible, kind if is_usable else Kind.IGNORED, *shape])
                self.names.append(name)

    def add_warped(self, table: Array, homography: Array, window: tuple[int, ...]) -> None:
        """Record the rows of another picture's `table`, whose pixels were warped into a window."""
        boxes = table[:, :4]
        corners = (
            box_corners(boxes) + table[:, 6:].reshape(-1, 4, 2) * box_sides(boxes)[:, None, :2]
        )
        # The corners of a turned box lie on its logo, but few logos fill an upright one's.
        moved = augmentation.map_points(homography, corners)
        is_turned = table[:, 6:].any(axis=1, keepdims=True)
        bounds = np.where(is_turned, box_bounds(moved), augmentation.map_boxes(homography, boxes))
        for row, box, points in zip(table, bounds, moved, strict=True):
            self.add(box, Kind(int(row[4])), window, corners=points, trust=row[5])

    def occlude(self, mask: Array) -> None:
        """Ignore or drop the boxes that `mask`, from 0 to 1, partly or mostly covers."""
        kept = []
        for box, name in zip(self.boxes, self.names, strict=True):
            left, top, right, bottom = map(int, box[:4])
            occluded = mask[top:bottom, left:right].mean()
            if occluded > 0.35 and box[4] != Kind.PARTLY_LABELLED:
                box[4] = Kind.IGNORED
            if occluded < 0.85:
                kept.append((box, name))
        self.boxes, self.names = [box for box, _ in kept], [name for _, name in kept]

    def is_free(self, box: Array) -> bool:
        return not any(
            (np.minimum(box[2:], other[2:4]) > np.maximum(box[:2], other[:2])).all()
            for other in self.boxes
            if other[4] < Kind.IGNORED
        )


def corner_offsets(corners: Array | None) -> Array:
    """Return the eight `logocli.CORNERS` of a (4, 2) quadrilateral; 0 unless it is long."""
    if corners is None:
        return np.zeros(8)
    sides = np.linalg.norm(corners[[1, 3]] - corners[0], axis=1)
    if sides.max() < _MIN_ASPECT * sides.min():
        return np.zeros(8)
    box = box_bounds(corners[None])
    return ((corners - box_corners(box)[0]) / (box[0, 2:] - box[0, :2])).ravel()


def log_uniform(low: float, high: float, rng: Rng) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def simulate_camera(pixels: Array, rng: Rng) -> Pixels:
    """Apply lighting, blur, noise and JPEG to the whole picture, to hide compositing seams."""
    pixels = pixels * (1 + 0.1 * surfaces.noise(pixels.shape, 150, rng))[..., None]
    pixels = pixels * np.asarray(rng.normal(1, 0.05, 3), np.float32)
    pixels = pixels + (pixels.mean() - pixels) * rng.uniform(-0.1, 0.3)
    pixels = cv2.GaussianBlur(
        pixels, (0, 0), rng.choice([0.3, 0.5, 0.7, 1.2], p=[0.35, 0.35, 0.2, 0.1])
    )
    pixels += rng.standard_normal((*pixels.shape[:2], 1), np.float32) * rng.uniform(0, 4)
    return augmentation.jpeg_round_trip(pixels, int(rng.integers(55, 98)))
