"""Learning to move a region's box to where the labels would have put it."""

import numpy as np

from logocli import BACKGROUND, Array, Floats, Samples, box_sides
from logocli_deep.backbones.embedding import LAYOUT
from logocli_deep.vectors import ridge

_MOST_ROWS = 9000
_PENALTY = 1.0


def fit_refiner(samples: Samples) -> tuple[dict[str, Floats], Floats]:
    """Return `Examples.refiner`, and the shifts that each sample gets when its fold is left out."""
    layouts, boxes, folds = samples.features[LAYOUT], samples.regions.boxes, samples.folds
    shifts = (samples.targets - boxes) / box_sides(boxes)
    wanted = np.column_stack([np.clip(shifts, -0.6, 0.6), samples.overlaps]).astype(np.float32)
    logos = samples.labels != BACKGROUND
    rows = np.random.default_rng(samples.seed).permutation(np.flatnonzero(logos))[:_MOST_ROWS]
    centre, mean = layouts[rows].mean(axis=0), wanted[rows].mean(axis=0)

    def regress(own: Array) -> Floats:
        centred, targets = layouts[own] - centre, wanted[own] - mean
        if len(own) < layouts.shape[1]:  # The dual form is then the smaller.
            return centred.T @ ridge(centred @ centred.T, targets, _PENALTY)
        return ridge(centred.T @ centred, centred.T @ targets, _PENALTY)

    guesses = np.tile(mean, (len(wanted), 1))
    for fold in np.unique(folds):
        if len(rest := rows[folds[rows] != fold]):
            guesses[folds == fold] += (layouts[folds == fold] - centre) @ regress(rest)

    # Trust the shifts only as far as they helped the proposer's likelier boxes.
    tried = logos & samples.proposed
    guess, truth = guesses[tried, :4], wanted[tried, :4]
    say = samples.regions.scores[tried, None] ** 2
    trust = np.clip((say * guess * truth).sum() / ((say * guess**2).sum() + 0.1), 0, 1.2)
    gains, weights = np.array([trust] * 4 + [1], np.float32), regress(rows)
    return {"weights": weights * gains, "bias": (mean - centre @ weights) * gains}, guesses * gains
