"""A grid of patches around each training logo, at a scale at which the search will find it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logocli import Array, Example, box_areas
from logocli_ess.grids import Grid, resized
from logocli_ess.options import EssOptions
from logocli_ess.patches import dense_patches

LOGO_SIDES = (5.5, 9.5)
"""A logo's side in cells. The range exceeds `SCALE_RATIO`, so every logo fits at some scale."""

_MARGIN = 4


class LogoGrid(NamedTuple):
    """A logo and its surroundings. `box` is in cells."""

    grid: Grid
    box: Array
    brand: str


def logo_grids(view: Example, options: EssOptions, rng: np.random.Generator) -> Iterator[LogoGrid]:
    photo = view.load()
    sides = np.sqrt(box_areas(view.truth.boxes))
    for box, side, brand in zip(view.truth.boxes, sides, view.truth.labels.tolist(), strict=True):
        fitted = side / np.exp(rng.uniform(*np.log(LOGO_SIDES)))
        # A single-scale search sees each logo at its native size.
        cell = fitted if options.scales > 1 else max(options.step, side / 40)
        low = np.maximum(np.floor(box[:2] - _MARGIN * cell), 0).astype(int)
        high = np.minimum(
            np.ceil(box[2:] + _MARGIN * cell).astype(int), (photo.width, photo.height)
        )
        cells = np.maximum(np.rint((high - low) / cell), 1).astype(int)
        pixels = resized(photo.pixels[low[1] : high[1], low[0] : high[0]], *cells * options.step)
        patches = dense_patches(pixels, options.step, options.colour)
        grid = Grid(patches, tuple((high - low) / cells))
        yield LogoGrid(grid, grid.to_cells(box - np.tile(low, 2)), brand)


def inside(shape: tuple[int, int], boxes: Array, margin: float = 0) -> Array:
    """Return a (rows, columns) mask of the patches centred within `margin` cells of any box."""
    y, x = np.arange(shape[0])[:, None] + 0.5, np.arange(shape[1]) + 0.5
    mask = np.zeros(shape, bool)
    for left, top, right, bottom in boxes + margin * np.array([-1, -1, 1, 1]):
        mask |= (top <= y) & (y < bottom) & (left <= x) & (x < right)
    return mask
