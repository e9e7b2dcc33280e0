"""A photo as grids of patches, one for each size that it is searched at."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from logocli import Array, Photo, Pixels
from logocli_ess.options import EssOptions
from logocli_ess.patches import dense_patches

SCALE_RATIO = 2**0.5
_MIN_PATCHES = 6**2


@dataclass(frozen=True)
class Grid:
    """(rows, columns, 166) patches, and the width and height of a cell in the photo's pixels."""

    patches: Pixels
    cell: tuple[float, float]

    @property
    def shape(self) -> tuple[int, int]:
        return self.patches.shape[0], self.patches.shape[1]

    @property
    def flat(self) -> Pixels:
        return self.patches.reshape(-1, self.patches.shape[2])

    def to_cells(self, boxes: Array) -> Array:
        return boxes / np.tile(self.cell, 2)

    def to_pixels(self, boxes: Array) -> Array:
        return boxes * np.tile(self.cell, 2)


def photo_grids(photo: Photo, options: EssOptions) -> Iterator[Grid]:
    """Yield the grids from the finest to the coarsest."""
    size = np.array([photo.width, photo.height])
    cells = size * min(1.0, options.longest / size.max()) / options.step
    pixels = photo.pixels
    for _ in range(options.scales):
        columns, rows = np.maximum(np.rint(cells), 1).astype(int).tolist()
        pixels = resized(pixels, columns * options.step, rows * options.step)
        cell = photo.width / columns, photo.height / rows
        yield Grid(dense_patches(pixels, options.step, options.colour), cell)
        cells = cells / SCALE_RATIO
        if cells.prod() < _MIN_PATCHES:
            break


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """Resize by repeated halving and then bilinearly, which is much faster than area averaging."""
    while True:
        rows, columns = pixels.shape[:2]
        y_factor, x_factor = (
            2 if side >= 2 * target else 1 for side, target in ((rows, height), (columns, width))
        )
        if y_factor == x_factor == 1:
            return np.asarray(cv2.resize(pixels, (width, height)), np.uint8)
        pixels = np.asarray(cv2.resize(pixels, (columns // x_factor, rows // y_factor)), np.uint8)
