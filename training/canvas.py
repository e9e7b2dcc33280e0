"""A synthetic picture and its boxes."""

from dataclasses import dataclass, field
from enum import IntEnum

import cv2
import numpy as np

import surfaces
from logocli import Array, Pixels, augmentation

Rng = np.random.Generator
Count = int | np.integer


class Kind(IntEnum):
    """What a box holds."""

    REAL = 0
    DRAWN = 1
    SYMBOL = 2  # The symbol or initial within a drawn logo, or a real logo without lettering.
    IGNORED = 3  # Neither logo nor background: lettering, or a logo that is tiny or cut off.
    PARTLY_LABELLED = 4  # Part of a real photo, which may hold logos that nobody boxed.


@dataclass
class Canvas:
    """`boxes` are rows of four edges and a `Kind`. `names` has the brand of each, where known."""

    pixels: Array
    boxes: list[list[float]] = field(default_factory=list)
    names: list[str] = field(default_factory=list)

    @property
    def size(self) -> Array:
        return np.array(self.pixels.shape[1::-1])

    def add(
        self, box: Array, kind: Kind, window: tuple[int, ...] | None = None, name: str = ""
    ) -> None:
        """Record a box. One that is mostly cut off, or tiny, is neither logo nor background."""
        window = window or (0, 0, *self.size)
        visible = np.clip(box, window[:2] * 2, window[2:] * 2)
        sides = visible[2:] - visible[:2]
        if sides.min() > 1:
            is_usable = sides.prod() > 0.5 * (box[2:] - box[:2]).prod() and sides.min() > 5
            if is_usable or kind != Kind.SYMBOL:
                self.boxes.append([*visible, kind if is_usable else Kind.IGNORED])
                self.names.append(name)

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
