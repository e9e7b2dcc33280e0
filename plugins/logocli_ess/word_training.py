"""Gathering the patches that the visual words are learned from."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from logocli import Example, LogocliError, Pixels, TrainingSet
from logocli_ess.grids import photo_grids
from logocli_ess.logo_grids import LogoGrid, inside
from logocli_ess.options import EssOptions
from logocli_ess.patches import SIFT_VALUES
from logocli_ess.pyramid import on_grid
from logocli_ess.words import QUADRANTS, Words, learn_words

_MAX_PHOTOS = 1000
_MAX_BACKGROUND = 1_200_000
_BACKGROUND_PER_PHOTO = 4000
# Patches centred this near a logo, in cells, are ignored: neither logo nor background.
_IGNORE_MARGIN = 0.7


def train_words(data: TrainingSet, logos: Sequence[LogoGrid], options: EssOptions) -> Words:
    patches, words, background = [], [], []
    for number, (grid, box, brand) in enumerate(logos):
        rows, columns = np.nonzero(inside(grid.shape, np.array([on_grid(box, grid.shape)])))
        middle = (box[:2] + box[2:]) / 2 - 0.5
        quadrants = 2 * (rows > middle[1]) + (columns > middle[0])
        patches.append(grid.patches[rows, columns])
        words.append(data.brands.index(brand) * QUADRANTS + quadrants)
        around = grid.patches[~inside(grid.shape, box[None], _IGNORE_MARGIN)]
        background.append(around[number % 3 :: 3])

    rng = np.random.default_rng(data.seed)
    photos = [data.examples[n] for n in rng.permutation(len(data.examples))[:_MAX_PHOTOS]]
    count = min(_BACKGROUND_PER_PHOTO, _MAX_BACKGROUND // len(photos))
    background += data.map(
        partial(_background, options, count, data.seed), photos, "Reading patches"
    )
    if not any(map(len, background)):
        raise LogocliError(
            "The photos show no background to tell the logos from. Add photos without logos "
            "with --negatives."
        )
    return learn_words(
        np.concatenate(patches),
        np.concatenate(words),
        np.concatenate(background),
        len(data.brands) * QUADRANTS,
        options.width,
        options.passes,
        data.seed,
    )


def _background(options: EssOptions, count: int, seed: int, photo: Example) -> Pixels:
    """Return patches away from the logos, favouring those with some detail."""
    patches = np.concatenate(
        [
            grid.patches[~inside(grid.shape, grid.to_cells(photo.truth.boxes), _IGNORE_MARGIN)]
            for grid in photo_grids(photo.load(), options)
        ]
    )
    # Coarse grids come last and have few patches, yet hold as many logos as the fine ones.
    weights = (patches[:, :SIFT_VALUES:5].mean(axis=1) + 4) * np.linspace(1, 1.7, len(patches)) ** 3
    draws = np.random.default_rng(seed).exponential(size=len(patches)) / weights
    return patches[np.argsort(draws)[:count]]
