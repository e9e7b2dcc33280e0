"""From patches to a score map for each brand (eq. 3 of Feng et al.), and on to boxes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from logocli import Array, Floats
from logocli_ess.grids import Grid
from logocli_ess.options import EssOptions
from logocli_ess.pyramid import GridBox, cells_of
from logocli_ess.search import best_windows
from logocli_ess.words import Words


class Codes(NamedTuple):
    """The (N, D) values of some of a grid's patches, by their flat `places`. The rest are 0."""

    shape: tuple[int, int]
    places: Array
    values: Floats

    def pooled(self, box: GridBox, levels: int) -> Floats:
        """Return the sums over each cell of a box's pyramid, and then the number of its patches."""
        rows, columns = np.divmod(self.places, self.shape[1])
        sums = []
        for down, across in cells_of(box, levels):
            inside = (down.start <= rows) & (rows < down.stop)
            inside &= (across.start <= columns) & (columns < across.stop)
            sums.append(self.values[inside].sum(axis=0))
        return np.concatenate([*sums, [(box[2] - box[0]) * (box[3] - box[1])]], dtype=np.float32)


class Hit(NamedTuple):
    score: float
    brand: int
    grid: int
    box: GridBox

    @property
    def patches(self) -> int:
        left, top, right, bottom = self.box
        return (right - left) * (bottom - top)


def encode(grid: Grid, words: Words | None) -> Codes:
    if words:
        return Codes(grid.shape, *words.encode(grid.flat))
    return Codes(grid.shape, np.arange(len(grid.flat)), grid.flat * np.float32(1 / 255))


@dataclass(frozen=True)
class Scorer:
    """One linear SVM for each brand.

    Attributes:
        weights: (brands, cells, D) for a patch's values in each cell of the pyramid.
        tolls: (brands,) added for every patch at each level, and so as a rule negative.
        biases: (brands,) added to a box's sum.
    """

    words: Words | None
    weights: Floats
    tolls: Floats
    biases: Floats

    def maps(self, codes: Codes) -> Iterable[Floats]:
        """Yield each brand's (cells, rows, columns) scores."""
        brands, cells, _ = self.weights.shape
        scores = self.weights.reshape(brands * cells, -1) @ codes.values.T
        for own, toll in zip(scores.reshape(brands, cells, -1), self.tolls, strict=True):
            maps = np.full((cells, *codes.shape), toll, np.float32)
            _add_at(maps.reshape(cells, -1), codes.places, own)
            yield maps

    def search(self, coded: Sequence[Codes], options: EssOptions) -> list[Hit]:
        """Return the best boxes of all brands and grids, best first.

        A map is searched only for boxes that beat the worst one kept. Coarse grids are quick and
        come first, so most brands drop out of the fine ones early.
        """
        hits: list[Hit] = []
        for number in reversed(range(len(coded))):
            for brand, maps in enumerate(self.maps(coded[number])):
                bias = float(self.biases[brand])
                floor = max(0, hits[-1].score - bias) if len(hits) == options.boxes else 0
                windows = best_windows(maps, options.levels, floor, options.splits, options.repeats)
                hits += [Hit(window.score + bias, brand, number, window.box) for window in windows]
                hits = sorted(hits, reverse=True)[: options.boxes]
        return hits


@njit(cache=True)
def _add_at(maps: Floats, places: Array, scores: Floats) -> None:
    for cell in range(len(maps)):
        for index in range(len(places)):
            maps[cell, np.uint64(places[index])] += scores[cell, index]
