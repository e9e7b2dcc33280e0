"""The cells of the head's grid that the adapter learns from, with what it should say of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from logocli import Array, Example, Floats, Photo, Regions
from logocli_deep.detector import tiles
from logocli_deep.detector.head import CELL, Outputs
from logocli_deep.detector.windows import Scanner, Window, lengths

NO_BRAND, UNJUDGED = -1, -2
TOKEN_STEP = 24  # Standardised tokens are held as bytes, in steps of 1 / 24.
_SMALLEST = 11  # In working pixels: the square root of a box's area.
_SUSPECT = -0.5  # From this logit, the head takes a cell for a logo.
_CENTRAL, _AROUND, _DOUBTED, _AT_RANDOM = 24, 24, 40, 70
_MOSAIC = 392


@dataclass(frozen=True)
class Cells:
    """One row for each cell.

    Attributes:
        nearness: 1 at the centre of a true box, and 0 from near its edges outwards.
        distances: From the cell to that box's four edges, in cells.
        brands: The number of its brand. `NO_BRAND` marks a logo that nobody boxed.
    """

    tokens: Array
    context: Floats
    hidden: Floats
    nearness: Floats
    distances: Floats
    weights: Floats
    brands: Array
    folds: Array

    @classmethod
    def merge(cls, parts: Sequence["Cells"]) -> Self:
        return cls(*(np.concatenate([getattr(x, f.name) for x in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Collector:
    """Draws the cells of one picture. `mean` and `spread` standardise the tokens."""

    scanner: Scanner
    mean: Floats
    spread: Floats
    longest: float
    brands: Sequence[str]

    def __call__(self, example: Example, rng: np.random.Generator, is_mosaic: bool) -> Cells:
        photo = example.load()
        levels = self.scanner.levels(photo)
        if is_mosaic:
            levels = [tiles.Level(_MOSAIC, _MOSAIC, [(0, 0, _MOSAIC, _MOSAIC)])]
        elif (lengths(example.truth, photo, levels[0]) > 0.7 * self.longest).any():
            levels.append(tiles.overview(levels[0], self.longest))
        windows = self.scanner.windows(photo, *levels)
        return Cells.merge([self._cells(window, example, rng) for window in windows])

    def _cells(self, window: Window, example: Example, rng: np.random.Generator) -> Cells:
        logits = window.outputs.maps[0, 0]
        x, y = np.meshgrid(*(np.arange(side) + 0.5 for side in logits.shape[::-1]))
        nearness, distances = np.zeros(logits.shape), np.ones((*logits.shape, 4))
        # Labels may be partial, so what looks like a logo is not learned as background.
        is_suspect = logits > _SUSPECT
        weights, brands = 1.0 * ~is_suspect, np.where(is_suspect, NO_BRAND, UNJUDGED)
        owners = np.full(logits.shape, -1)
        boxes = window.from_photo(example.truth.boxes) / CELL
        for logo in np.argsort(-(boxes[:, 2:] - boxes[:, :2]).prod(axis=1)):
            (left, top, right, bottom), sides = boxes[logo], boxes[logo, 2:] - boxes[logo, :2]
            across, down = (x - (left + right) / 2), (y - (top + bottom) / 2)
            around = (np.abs(across) < 0.6 * sides[0] + 1) & (np.abs(down) < 0.6 * sides[1] + 1)
            around &= nearness < 0.3
            is_whole = min(left, top, x.max() + 0.5 - right, y.max() + 0.5 - bottom) > -1
            is_in_range = (
                sides.prod() * CELL**2 > _SMALLEST**2 and sides.max() * CELL < 1.2 * self.longest
            )
            brands[around], weights[around] = UNJUDGED, is_whole and is_in_range
            if is_whole and is_in_range:
                spread = np.maximum(0.15 * sides, 0.55)
                near = np.exp(-((across / spread[0]) ** 2 + (down / spread[1]) ** 2) / 2)
                near = np.minimum(1.25 * near / near.max(), 1)
                inside = (near > np.maximum(nearness, 0.1)) & (np.abs(across) < sides[0] / 2 + 0.4)
                nearness[inside], owners[around | inside] = near[inside], logo
                edges = np.dstack([x - left, y - top, right - x, bottom - y])
                distances[inside] = np.maximum(edges[inside], 0.1)
                brands[inside] = self.brands.index(example.truth.labels[logo])
                weights[inside] = 1

        def some(allowed: Array, count: int) -> Array:
            return rng.permutation(np.flatnonzero(allowed))[:count]

        is_ground = (owners < 0) & (weights > 0)
        chosen = [some(is_ground & (logits > -2.2), _DOUBTED), some(is_ground, _AT_RANDOM)]
        chosen.append(some(brands == NO_BRAND, _DOUBTED // 2))
        for logo in np.unique(owners[owners >= 0]):
            own = (owners == logo) & (weights > 0)
            central = some(own & (nearness > 0), _CENTRAL)
            # A small logo has few cells, but should count nearly as much as a large one.
            weights.flat[central] = (_CENTRAL / max(len(central), 1)) ** 0.5
            chosen += central, some(own & (nearness == 0), _AROUND)
        at = np.unravel_index(np.concatenate(chosen), logits.shape)
        return Cells(
            *self._inputs(window.outputs, *at),
            nearness[at].astype(np.float32),
            distances[at].astype(np.float32),
            weights[at].astype(np.float32),
            brands[at],
            np.full(len(at[0]), example.fold),
        )

    def _inputs(
        self, outputs: Outputs, rows: Array, columns: Array
    ) -> tuple[Array, Floats, Floats]:
        patches = rows // 2, columns // 2
        steps = np.rint((outputs.tokens[patches] - self.mean) / self.spread * TOKEN_STEP)
        tokens = steps.clip(-127, 127).astype(np.int8)
        return tokens, outputs.context[patches], outputs.hidden[rows, columns]


def mosaics(closeups: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    """Pack close-ups of one fold side by side, so that one pass of the backbone sees many."""
    for fold in sorted({view.fold for view in closeups}):
        own = [x for x in closeups if x.fold == fold and max(x.width, x.height) <= _MOSAIC]
        own.sort(key=lambda view: -view.height * rng.uniform(0.8, 1.2))
        placed: list[tuple[Example, int, int]] = []
        left = top = bottom = 0
        for view in own:
            if left + view.width > _MOSAIC:
                left, top = 0, bottom
            if top + view.height > _MOSAIC:
                yield _Mosaic(placed).example(fold)
                placed, left, top, bottom = [], 0, 0, 0
            placed.append((view, left, top))
            left, bottom = left + view.width, max(bottom, top + view.height)
        if placed:
            yield _Mosaic(placed).example(fold)


@dataclass(frozen=True)
class _Mosaic:
    placed: Sequence[tuple[Example, int, int]]

    def example(self, fold: int) -> Example:
        truth = Regions.merge(
            Regions(view.truth.boxes + corner * 2, labels=view.truth.labels)
            for view, *corner in self.placed
        )
        return Example(self.placed[0][0].name, _MOSAIC, _MOSAIC, truth, self, fold)

    def __call__(self) -> Photo:
        pixels = np.full((_MOSAIC, _MOSAIC, 3), 110, np.uint8)
        for view, left, top in self.placed:
            pixels[top : top + view.height, left : left + view.width] = view.load().pixels
        return Photo(pixels)
