"""The adapter's training data: sampled cells of the head's grid, with their targets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Self

import numpy as np

from logocli import Array, Example, Floats, Photo, Regions, box_areas
from logocli_deep.detector.windows import Scanner, Window, longer_sides

UNLABELLED, IGNORED = -1, -2
_MIN_BOX_SIZE = 11  # In working pixels: the square root of a box's area.
_LOGO_LOGIT = -0.5  # A cell above this logit may hold an unlabelled logo.
_POSITIVES, _NEAR_NEGATIVES, _HARD_NEGATIVES, _RANDOM_NEGATIVES = 24, 24, 40, 70  # Cells sampled.
_MOSAIC_SIZE = 448  # A whole number of either network's patches.


@dataclass(frozen=True)
class Cells:
    """One row for each cell.

    Attributes:
        coarse: The `tokens` and the `context` of its patch, in half precision.
        centerness: 1 at the centre of a true box, falling to 0 near its edges.
        distances: (cells, 4) to that box's left, top, right and bottom edges, in cells.
        brands: The index of its brand, `UNLABELLED` for a logo without a box, or `IGNORED`.
    """

    coarse: Array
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


def sample_cells(
    scanners: Sequence[Scanner],
    brands: Sequence[str],
    seed: int,
    picture: tuple[int, tuple[Example, bool]],
) -> list[Cells]:
    """Sample a picture for each network. It comes as its index, its example, and if a mosaic."""
    index, (example, is_mosaic) = picture
    rng = np.random.default_rng([seed, index])
    photo = example.load()
    sampled = []
    for scanner in scanners:
        levels = scanner.levels(photo)
        if is_mosaic:
            levels = [scanner.tiling.untiled(_MOSAIC_SIZE, _MOSAIC_SIZE)]
        elif (longer_sides(example.truth, photo, levels[0]) > 0.7 * scanner.longest_logo).any():
            levels.append(scanner.overview(levels[0]))
        windows = scanner.windows(photo, *levels)
        sampled.append(
            Cells.merge([_sample_window(each, example, scanner, brands, rng) for each in windows])
        )
    return sampled


def _sample_window(
    window: Window,
    example: Example,
    scanner: Scanner,
    brands: Sequence[str],
    rng: np.random.Generator,
) -> Cells:
    logits, cell = window.outputs.maps[0, 0], scanner.network.cell
    x, y = np.meshgrid(*(np.arange(side) + 0.5 for side in logits.shape[::-1]))
    centerness = np.zeros(logits.shape)
    distances = np.ones((*logits.shape, 4))
    # Labels may be partial, so what looks like a logo is not learned as background.
    classes = np.where(logits > _LOGO_LOGIT, UNLABELLED, IGNORED)
    weights = np.where(classes == UNLABELLED, 0.0, 1.0)
    assigned_box = np.full(logits.shape, -1)
    boxes = window.from_photo(example.truth.boxes) / cell
    for logo in np.argsort(-box_areas(boxes)):
        left, top, right, bottom = boxes[logo]
        sides = boxes[logo, 2:] - boxes[logo, :2]
        dx, dy = x - (left + right) / 2, y - (top + bottom) / 2
        around = (np.abs(dx) < 0.6 * sides[0] + 1) & (np.abs(dy) < 0.6 * sides[1] + 1)
        around &= centerness < 0.3
        is_learnable = (
            min(left, top, x.max() + 0.5 - right, y.max() + 0.5 - bottom) > -1
            and sides.prod() * cell**2 > _MIN_BOX_SIZE**2
            and sides.max() * cell < 1.2 * scanner.longest_logo
        )
        classes[around] = IGNORED
        weights[around] = is_learnable
        if is_learnable:
            sigma = np.maximum(0.15 * sides, 0.55)
            gaussian = np.exp(-((dx / sigma[0]) ** 2 + (dy / sigma[1]) ** 2) / 2)
            gaussian = np.minimum(1.25 * gaussian / gaussian.max(), 1)
            inside = (gaussian > np.maximum(centerness, 0.1)) & (np.abs(dx) < sides[0] / 2 + 0.4)
            centerness[inside] = gaussian[inside]
            assigned_box[around | inside] = logo
            edges = np.dstack([x - left, y - top, right - x, bottom - y])
            distances[inside] = np.maximum(edges[inside], 0.1)
            classes[inside] = brands.index(example.truth.labels[logo])
            weights[inside] = 1

    def sample(allowed: Array, count: int) -> Array:
        return rng.permutation(np.flatnonzero(allowed))[:count]

    is_background = (assigned_box < 0) & (weights > 0)
    chosen = [
        sample(is_background & (logits > -2.2), _HARD_NEGATIVES),
        sample(is_background, _RANDOM_NEGATIVES),
        sample(classes == UNLABELLED, _HARD_NEGATIVES // 2),
    ]
    for logo in np.unique(assigned_box[assigned_box >= 0]):
        is_assigned = (assigned_box == logo) & (weights > 0)
        positives = sample(is_assigned & (centerness > 0), _POSITIVES)
        # A small logo has few cells, but should count nearly as much as a large one.
        weights.flat[positives] = (_POSITIVES / max(len(positives), 1)) ** 0.5
        chosen += positives, sample(is_assigned & (centerness == 0), _NEAR_NEGATIVES)
    rows, columns = np.unravel_index(np.concatenate(chosen), logits.shape)
    patches = rows // 2, columns // 2
    coarse = np.hstack([window.outputs.tokens[patches], window.outputs.context[patches]])
    return Cells(
        coarse=coarse.astype(np.float16),
        hidden=window.outputs.hidden[rows, columns],
        centerness=centerness[rows, columns].astype(np.float32),
        distances=distances[rows, columns].astype(np.float32),
        weights=weights[rows, columns].astype(np.float32),
        brands=classes[rows, columns],
        folds=np.full(len(rows), example.fold),
    )


def mosaics(closeups: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    """Shelf-pack each fold's close-ups, so that one pass of the backbone covers many."""
    fitting = [view for view in closeups if max(view.width, view.height) <= _MOSAIC_SIZE]
    for fold in sorted({view.fold for view in fitting}):
        in_fold = [view for view in fitting if view.fold == fold]
        placed: list[tuple[Example, int, int]] = []
        left = top = bottom = 0
        for view in sorted(in_fold, key=lambda view: -view.height * rng.uniform(0.8, 1.2)):
            if left + view.width > _MOSAIC_SIZE:
                left, top = 0, bottom
            if top + view.height > _MOSAIC_SIZE:
                yield _mosaic(placed, fold)
                placed = []
                left = top = bottom = 0
            placed.append((view, left, top))
            left += view.width
            bottom = max(bottom, top + view.height)
        yield _mosaic(placed, fold)


def _mosaic(placed: Sequence[tuple[Example, int, int]], fold: int) -> Example:
    """Join examples, each given with its left and top edge."""
    truth = Regions.merge(
        Regions(view.truth.boxes + corner * 2, labels=view.truth.labels) for view, *corner in placed
    )
    return Example(
        placed[0][0].name, _MOSAIC_SIZE, _MOSAIC_SIZE, truth, partial(_paste, placed), fold
    )


def _paste(placed: Sequence[tuple[Example, int, int]]) -> Photo:
    pixels = np.full((_MOSAIC_SIZE, _MOSAIC_SIZE, 3), 110, np.uint8)
    for view, left, top in placed:
        pixels[top : top + view.height, left : left + view.width] = view.load().pixels
    return Photo(pixels)
