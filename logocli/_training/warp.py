"""Drawing an augmented copy of a photo, when it is needed."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from logocli._base import Array, Example, Photo, corners, degrade, map_points, translation


@dataclass(frozen=True)
class Warp:
    """An augmented copy of `source`, drawn when called.

    `matrix` takes the source's coordinates to the copy's, shrinking them by about `scale`.
    """

    source: Example
    matrix: Array
    scale: float
    size: tuple[int, int]
    backdrop: Example | None
    seed: int

    def __call__(self) -> Photo:
        photo = _loaded(self.source)
        visible = map_points(np.linalg.inv(self.matrix), corners(*self.size))
        limits = np.array([photo.width, photo.height])
        low = np.clip(np.floor(visible.min(axis=0)), 0, limits - 1).astype(int)
        high = np.clip(np.ceil(visible.max(axis=0)), low + 1, limits).astype(int)
        # Warping alone would alias, so the part in view is first shrunk by averaging.
        width, height = np.maximum(np.rint((high - low) * min(self.scale, 1)), 1).astype(int)
        part = Photo(photo.pixels[low[1] : high[1], low[0] : high[0]]).resized(width, height)
        to_source = translation(low) @ np.diag([*((high - low) / (width, height)), 1])
        # OpenCV puts a pixel's centre, not its corner, at whole coordinates.
        matrix = translation((-0.5, -0.5)) @ self.matrix @ to_source @ translation((0.5, 0.5))
        if self.backdrop:
            canvas = self.backdrop.load().resized(*self.size).copy()
        else:
            canvas = np.full((*self.size[::-1], 3), cv2.mean(part)[:3], np.uint8)
        cv2.warpPerspective(part, matrix, self.size, canvas, borderMode=cv2.BORDER_TRANSPARENT)
        return Photo(degrade(canvas, np.random.default_rng(self.seed)))


@lru_cache(maxsize=1)
def _loaded(example: Example) -> Photo:
    """The copies of one photo are drawn in a row, from one decoding."""
    return example.load()
