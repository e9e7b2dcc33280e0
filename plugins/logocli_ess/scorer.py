"""From patches to a score map for each brand (eq. 3 of Feng et al.), and on to boxes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from logocli import Array, Floats
from logocli_ess.grids import Grid
from logocli_ess.options import EssOptions
from logocli_ess.pyramid import GridBox, cells_of, patch_count
from logocli_ess.search import best_windows
from logocli_ess.words import Words


class Codes(NamedTuple):
    """A sparse grid: (N, D) `values` of the patches at the (N,) flat `indices`. The rest are 0."""

    shape: tuple[int, int]
    indices: Array
    values: Floats

    def pooled(self, box: GridBox, levels: int) -> Floats:
        """Return the sums over each cell of a box's pyramid, and then the number of its patches."""
        rows, columns = np.divmod(self.indices, self.shape[1])
        sums = []
        for cell_rows, cell_columns in cells_of(box, levels):
            inside = (cell_rows.start <= rows) & (rows < cell_rows.stop)
            inside &= (cell_columns.start <= columns) & (columns < cell_columns.stop)
            sums.append(self.values[inside].sum(axis=0))
        return np.concatenate([*sums, [patch_count(box)]], dtype=np.float32)


class Hit(NamedTuple):
    score: float
    brand: int
    grid: int
    box: GridBox


def encode(grid: Grid, words: Words | None) -> Codes:
    if words:
        return Codes(grid.shape, *words.encode(grid.flat))
    return Codes(grid.shape, np.arange(len(grid.flat)), grid.flat * np.float32(1 / 255))


@dataclass(frozen=True)
class Scorer:
    """One linear SVM for each brand.

    Attributes:
        weights: (brands, cells, D) for a patch's values in each cell of the pyramid.
        tolls: (brands,) added for every patch at each level; usually negative.
        biases: (brands,) added to a box's sum.
    """

    words: Words | None
    weights: Floats
    patch_biases: Floats
    biases: Floats

    def maps(self, codes: Codes) -> Iterable[Floats]:
        """Yield each brand's (cells, rows, columns) scores."""
        brands, cells, _ = self.weights.shape
        scores = self.weights.reshape(brands * cells, -1) @ codes.values.T
        for brand_scores, patch_bias in zip(
            scores.reshape(brands, cells, -1), self.patch_biases, strict=True
        ):
            maps = np.full((cells, *codes.shape), patch_bias, np.float32)
            _add_at(maps.reshape(cells, -1), codes.indices, brand_scores)
            yield maps

    def search(self, encoded: Sequence[Codes], options: EssOptions) -> list[Hit]:
        """Return the best boxes of all brands and grids, best first.

        A map is searched only for boxes that beat the worst one kept. Coarse grids are quick and
        come first, so most brands drop out of the fine ones early.
        """
        hits: list[Hit] = []
        for scale in reversed(range(len(encoded))):
            for brand, maps in enumerate(self.maps(encoded[scale])):
                bias = float(self.biases[brand])
                min_score = max(0, hits[-1].score - bias) if len(hits) == options.boxes else 0
                windows = best_windows(
                    maps, options.levels, min_score, options.splits, options.repeats
                )
                hits += [Hit(window.score + bias, brand, scale, window.box) for window in windows]
                hits = sorted(hits, reverse=True)[: options.boxes]
        return hits


@njit(cache=True)
def _add_at(maps: Floats, indices: Array, scores: Floats) -> None:
    for cell in range(len(maps)):
        for index in range(len(indices)):
            maps[cell, np.uint64(indices[index])] += scores[cell, index]
