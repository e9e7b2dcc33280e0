"""Moving a region's box to where the labelled photos would have put it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from logocli import BACKGROUND, Array, Floats, Samples, box_sides
from logocli_deep.backbones.embedding import LAYOUT
from logocli_deep.scoring.record import Record
from logocli_deep.vectors import ridge

_MOST_ROWS = 9000
_PENALTY = 1.0
_FURTHEST = 0.42  # Of the box's side, so that opposite edges never cross.


@dataclass(frozen=True)
class Refiner(Record):
    """A linear map from a crop's layout to the shifts of its four edges, and to its overlap."""

    weights: Floats
    bias: Floats

    def apply(self, layouts: Floats, boxes: Floats) -> tuple[Floats, Floats]:
        """Return the moved boxes, and the predicted IoU of each box as it was."""
        return _moved(layouts @ self.weights + self.bias, boxes)

    @classmethod
    def fit(cls, samples: Samples, folds: Array) -> tuple[Self, Floats, Floats]:
        """Return the refiner, and what `apply` gives each sample when its fold is left out."""
        layouts, boxes = samples.features[LAYOUT], samples.regions.boxes
        shifts = (samples.targets - boxes) / box_sides(boxes)
        wanted = np.column_stack([np.clip(shifts, -0.6, 0.6), samples.overlaps]).astype(np.float32)
        logos = samples.labels != BACKGROUND
        rows = np.random.default_rng(samples.seed).permutation(np.flatnonzero(logos))[:_MOST_ROWS]
        centre, mean = layouts[rows].mean(axis=0), wanted[rows].mean(axis=0)
        sums = {}
        for fold in np.unique(folds):
            own = rows[folds[rows] == fold]
            centred = layouts[own] - centre
            sums[fold] = centred.T @ centred, centred.T @ (wanted[own] - mean)
        gram, moments = (np.sum(parts, axis=0) for parts in zip(*sums.values(), strict=True))
        guesses = np.empty_like(wanted)
        for fold, (own_gram, own_moments) in sums.items():
            weights = ridge(gram - own_gram, moments - own_moments, _PENALTY)
            guesses[folds == fold] = (layouts[folds == fold] - centre) @ weights + mean

        # Trust the shifts only as far as they helped the proposer's likelier boxes.
        tried = logos & samples.proposed
        guess, truth = guesses[tried, :4], wanted[tried, :4]
        say = samples.regions.scores[tried, None] ** 2
        trust = np.clip((say * guess * truth).sum() / ((say * guess**2).sum() + 0.1), 0, 1.2)
        gains = np.array([trust] * 4 + [1], np.float32)
        weights = ridge(gram, moments, _PENALTY)
        refiner = cls(weights * gains, (mean - centre @ weights) * gains)
        return refiner, *_moved(guesses * gains, boxes)


def _moved(guesses: Floats, boxes: Floats) -> tuple[Floats, Floats]:
    return boxes + np.clip(guesses[:, :4], -_FURTHEST, _FURTHEST) * box_sides(boxes), guesses[:, 4]
