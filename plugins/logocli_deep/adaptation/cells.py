"""The cells of the head's grid that the adapter learns from, with what it should say of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from logocli import Array, Example, Floats, Photo, Regions
from logocli_deep.detector import tiles
from logocli_deep.detector.head import CELL, Outputs
from logocli_deep.detector.windows import Scanner, Window, longer_sides

UNLABELLED, IGNORED = -1, -2
TOKEN_SCALE = 24  # Standardised tokens are held as bytes, in steps of 1 / 24.
_MIN_BOX_SIZE = 11  # In working pixels: the square root of a box's area.
_LOGO_LOGIT = -0.5  # From this logit, the head takes a cell for a logo.
_POSITIVES, _NEAR_NEGATIVES, _HARD_NEGATIVES, _RANDOM_NEGATIVES = 24, 24, 40, 70
_MOSAIC_SIZE = 392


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
    centerness: Floats
    distances: Floats
    weights: Floats
    brands: Array
    folds: Array

    @classmethod
    def merge(cls, parts: Sequence["Cells"]) -> Self:
        return cls(
            *(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls))
        )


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
            levels = [tiles.Level(_MOSAIC_SIZE, _MOSAIC_SIZE, [(0, 0, _MOSAIC_SIZE, _MOSAIC_SIZE)])]
        elif (longer_sides(example.truth, photo, levels[0]) > 0.7 * self.longest).any():
            levels.append(tiles.overview(levels[0], self.longest))
        windows = self.scanner.windows(photo, *levels)
        return Cells.merge([self._cells(window, example, rng) for window in windows])

    def _cells(self, window: Window, example: Example, rng: np.random.Generator) -> Cells:
        logits = window.outputs.maps[0, 0]
        x, y = np.meshgrid(*(np.arange(side) + 0.5 for side in logits.shape[::-1]))
        centerness, distances = np.zeros(logits.shape), np.ones((*logits.shape, 4))
        # Labels may be partial, so what looks like a logo is not learned as background.
        is_logo_like = logits > _LOGO_LOGIT
        weights, brands = 1.0 * ~is_logo_like, np.where(is_logo_like, UNLABELLED, IGNORED)
        assigned_box = np.full(logits.shape, -1)
        boxes = window.from_photo(example.truth.boxes) / CELL
        for logo in np.argsort(-(boxes[:, 2:] - boxes[:, :2]).prod(axis=1)):
            (left, top, right, bottom), sides = boxes[logo], boxes[logo, 2:] - boxes[logo, :2]
            dx, dy = (x - (left + right) / 2), (y - (top + bottom) / 2)
            around = (np.abs(dx) < 0.6 * sides[0] + 1) & (np.abs(dy) < 0.6 * sides[1] + 1)
            around &= centerness < 0.3
            is_whole = min(left, top, x.max() + 0.5 - right, y.max() + 0.5 - bottom) > -1
            is_in_range = (
                sides.prod() * CELL**2 > _MIN_BOX_SIZE**2
                and sides.max() * CELL < 1.2 * self.longest
            )
            brands[around], weights[around] = IGNORED, is_whole and is_in_range
            if is_whole and is_in_range:
                sigma = np.maximum(0.15 * sides, 0.55)
                gaussian = np.exp(-((dx / sigma[0]) ** 2 + (dy / sigma[1]) ** 2) / 2)
                gaussian = np.minimum(1.25 * gaussian / gaussian.max(), 1)
                inside = (gaussian > np.maximum(centerness, 0.1)) & (
                    np.abs(dx) < sides[0] / 2 + 0.4
                )
                centerness[inside], assigned_box[around | inside] = gaussian[inside], logo
                edges = np.dstack([x - left, y - top, right - x, bottom - y])
                distances[inside] = np.maximum(edges[inside], 0.1)
                brands[inside] = self.brands.index(example.truth.labels[logo])
                weights[inside] = 1

        def sample(allowed: Array, count: int) -> Array:
            return rng.permutation(np.flatnonzero(allowed))[:count]

        is_background = (assigned_box < 0) & (weights > 0)
        chosen = [
            sample(is_background & (logits > -2.2), _HARD_NEGATIVES),
            sample(is_background, _RANDOM_NEGATIVES),
        ]
        chosen.append(sample(brands == UNLABELLED, _HARD_NEGATIVES // 2))
        for logo in np.unique(assigned_box[assigned_box >= 0]):
            is_assigned = (assigned_box == logo) & (weights > 0)
            positives = sample(is_assigned & (centerness > 0), _POSITIVES)
            # A small logo has few cells, but should count nearly as much as a large one.
            weights.flat[positives] = (_POSITIVES / max(len(positives), 1)) ** 0.5
            chosen += positives, sample(is_assigned & (centerness == 0), _NEAR_NEGATIVES)
        sampled = np.unravel_index(np.concatenate(chosen), logits.shape)
        return Cells(
            *self._inputs(window.outputs, *sampled),
            centerness[sampled].astype(np.float32),
            distances[sampled].astype(np.float32),
            weights[sampled].astype(np.float32),
            brands[sampled],
            np.full(len(sampled[0]), example.fold),
        )

    def _inputs(
        self, outputs: Outputs, rows: Array, columns: Array
    ) -> tuple[Array, Floats, Floats]:
        patches = rows // 2, columns // 2
        scaled = np.rint((outputs.tokens[patches] - self.mean) / self.spread * TOKEN_SCALE)
        tokens = scaled.clip(-127, 127).astype(np.int8)
        return tokens, outputs.context[patches], outputs.hidden[rows, columns]


def mosaics(closeups: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    """Pack close-ups of one fold side by side, so that one pass of the backbone sees many."""
    for fold in sorted({view.fold for view in closeups}):
        in_fold = [
            closeup
            for closeup in closeups
            if closeup.fold == fold and max(closeup.width, closeup.height) <= _MOSAIC_SIZE
        ]
        in_fold.sort(key=lambda view: -view.height * rng.uniform(0.8, 1.2))
        placed: list[tuple[Example, int, int]] = []
        left = top = bottom = 0
        for view in in_fold:
            if left + view.width > _MOSAIC_SIZE:
                left, top = 0, bottom
            if top + view.height > _MOSAIC_SIZE:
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
        return Example(self.placed[0][0].name, _MOSAIC_SIZE, _MOSAIC_SIZE, truth, self, fold)

    def __call__(self) -> Photo:
        pixels = np.full((_MOSAIC_SIZE, _MOSAIC_SIZE, 3), 110, np.uint8)
        for view, left, top in self.placed:
            pixels[top : top + view.height, left : left + view.width] = view.load().pixels
        return Photo(pixels)
