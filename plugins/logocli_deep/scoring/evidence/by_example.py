"""Evidence from labelled boxes: one record for each training.

A kernel ridge regression says how much a crop shows each brand. Its kernel fades with distance,
so a logo unlike any example gets no brand. Logistic regressions weigh that against all that was
known of the brand before, and choose among the boxes at a place.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import scipy

from logocli import Array, Floats, Labels, box_overlaps, box_sides, unit
from logocli_deep.scoring.claims import Claims
from logocli_deep.scoring.clues import Clues, Weights, logit, weigh
from logocli_deep.scoring.evidence.base import Evidence
from logocli_deep.scoring.observations import Observations

_POLYNOMIAL_DEGREE = 2.0
_FURTHEST = 0.42  # Of the box's side, so that opposite edges never cross.
_LEAST_SHARE = -6.0


class Predictions(NamedTuple):
    """What the regressions make of some regions.

    Attributes:
        shown: (regions, brands) from the kernel; `likeness` is the cosine to each brand's mean.
        shifts: (regions, 5): how far to move each edge, as a share of the box, and the box's IoU.
    """

    shown: Floats
    likeness: Floats
    shifts: Floats

    def rows(self, index: Array) -> "Predictions":
        return Predictions(*(table[index] for table in self))

    def boxes(self, seen: Observations) -> Floats:
        """Return the boxes with their edges moved. A template's are the labels' own already."""
        boxes, shifts = seen.regions.boxes, self.shifts[:, :4].clip(-_FURTHEST, _FURTHEST)
        return boxes + shifts * box_sides(boxes) * (1 - seen.match_strengths)[:, None]


@dataclass(frozen=True)
class Examples(Evidence):
    """What labelled boxes taught. Each of the `weights` has a value for each brand.

    Attributes:
        centres: The examples at which the kernel is taken; `votes` weighs them for each brand.
        prototypes: The mean direction of each brand.
        shapes: The mean and the deviation of the log of each brand's width over its height.
        refiner: The `weights` and `bias` of the linear map from a crop's layout to its `shifts`.
        extent: The weights of `extent_clues`. Without any, `weights` judge brand and box at once.
    """

    key = "examples"
    per_row = ("votes", "prototypes", "shapes")

    centre: Floats
    whitening: Floats
    centres: Floats
    votes: Floats
    prototypes: Floats
    shapes: Floats
    refiner: Mapping[str, Floats]
    extent: Weights = field(default_factory=dict)

    def predict(self, seen: Observations) -> Predictions:
        placed = unit((seen.embeddings - self.centre) @ self.whitening)
        shifts = seen.layouts @ self.refiner["weights"] + self.refiner["bias"]
        return Predictions(
            kernel(placed, self.centres) @ self.votes.T, placed @ self.prototypes.T, shifts
        )

    def clues(self, seen: Observations) -> Clues:
        return brand_clues(seen, self.brands, self.predict(seen))

    def judge(self, seen: Observations, predicted: Predictions) -> Claims:
        return Claims(self.brands, weigh(brand_clues(seen, self.brands, predicted), self.weights))

    def keeping(self, kept: Array) -> Self:
        weights = {name: each[kept] for name, each in self.weights.items()}
        return replace(super().keeping(kept), weights=weights)


def kernel(placed: Floats, centres: Floats) -> Floats:
    return np.maximum(placed @ centres.T, 0) ** _POLYNOMIAL_DEGREE


def likeness_clues(predicted: Predictions) -> dict[str, Array]:
    shown = predicted.shown
    second, best = np.sort(np.pad(shown, ((0, 0), (2, 0))), axis=1)[:, -2:].T
    return {
        "regression": np.tanh(1.5 * shown),
        "other_brand": np.where(shown >= best[:, None], second[:, None], best[:, None]),
        "likeness": predicted.likeness,
    }


def brand_clues(seen: Observations, brands: Labels, predicted: Predictions) -> dict[str, Array]:
    """Return the clues to whether each brand is at each region's place."""
    earlier = np.minimum(np.logaddexp(0, seen.earlier.of(brands) + 2), 7)
    nearby = _most_nearby(seen.together, earlier * (earlier > 0.5))
    return likeness_clues(predicted) | {
        "earlier": earlier,
        "earlier_nearby": nearby,
        "unrecognised": np.exp(-nearby),
        "name_share": seen.shares_of(brands, _LEAST_SHARE),
        "spells_another": seen.spells_another(brands),
        "adapted": _most_nearby(seen.overlaps, seen.adapted(brands)),
        "match": _most_nearby(seen.overlaps, seen.matched(brands)),
        "logo": seen.logo_odds.clip(-4, 2)[:, None],
        "predicted_iou": predicted.shifts[:, 4:],
        "proposer_score": logit(seen.regions.scores)[:, None],
    }


def extent_clues(
    seen: Observations,
    brand: str,
    shape: Array,
    shown: Array,
    predicted: Predictions,
    rows: Array,
    odds: Array,
) -> dict[str, Array]:
    """Return the clues to whether the moved boxes of some `rows` frame the brand's logo.

    Args:
        shape: The brand's row of `shapes`; `shown` is its column of the predictions.
        odds: The brand's log-odds in those rows.
    """
    every = predicted.boxes(seen)
    boxes, together = every[rows], seen.together[np.ix_(rows, rows)]
    sides, shown, ious = boxes[:, 2:] - boxes[:, :2], shown[rows], predicted.shifts[rows, 4]
    votes = together * scipy.special.expit(odds) * np.maximum(shown, 0.05)
    overlaps, own = box_overlaps(boxes, seen.regions.boxes), np.array([brand])
    return {
        "predicted_iou": ious,
        "regression": shown.clip(0, 1.2),
        "shortfall": np.where(together, shown, -np.inf).max(axis=1) - shown,
        "agreement": (votes * box_overlaps(boxes, boxes)).sum(axis=1) / votes.sum(axis=1),
        "odd_shape": np.minimum(np.abs(np.log(sides[:, 0] / sides[:, 1]) - shape[0]) / shape[1], 3),
        "adapted": (overlaps**2 * seen.adapted_scores).max(axis=1),
        "match": _most_nearby(overlaps**2, seen.matched(own))[:, 0],
    }


def _most_nearby(nearness: Array, table: Array) -> Array:
    """Return (regions, brands): the highest of a sparse table's values, each times its nearness."""
    most = np.zeros((len(nearness), table.shape[1]), np.float32)
    for column in np.flatnonzero(table.any(axis=0)):
        most[:, column] = (nearness * table[:, column]).max(axis=1)
    return most
