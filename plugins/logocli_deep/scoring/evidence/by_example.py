"""Evidence from labelled boxes: one record for each training.

A kernel ridge regression says how much a crop shows each brand. Its kernel fades with distance,
so a logo unlike any example gets no brand.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from logocli import Array, Features, Floats, Regions, box_sides, unit
from logocli_deep.backbones.embedding import EMBEDDING, LAYOUT
from logocli_deep.scoring.evidence.base import Evidence
from logocli_deep.scoring.evidence.by_label import match_strengths
from logocli_deep.scoring.table import Cue

_POLYNOMIAL_DEGREE = 2.0
_MAX_SHIFT = 0.42  # Of the box's side, so that opposite edges never cross.


class Predictions(NamedTuple):
    """What the regressions make of some regions.

    Attributes:
        shown: (regions, brands) from the kernel; `cosines` are those to each brand's mean.
        shifts: (regions, 5): how far to move each edge, as a share of the box, and the box's IoU.
    """

    shown: Floats
    cosines: Floats
    shifts: Floats

    def rows(self, index: Array) -> "Predictions":
        return Predictions(*(table[index] for table in self))


@dataclass(frozen=True)
class Examples(Evidence):
    """What labelled boxes taught.

    Attributes:
        centres: The examples at which the kernel is taken; `votes` weighs them for each brand.
        prototypes: The mean direction of each brand.
        shapes: The mean and the deviation of the log of each brand's width over its height.
        name_recalls: The share of each brand's labelled logos that its name alone finds.
        refiner: The `weights` and `bias` of the linear map from a crop's layout to its `shifts`.
        refitted: The `BoostedModel.weights` of each of the `Scorer`'s models, for these brands.
    """

    key = "examples"
    per_row = ("votes", "prototypes", "shapes", "name_recalls")

    centre: Floats
    whitening: Floats
    centres: Floats
    votes: Floats
    prototypes: Floats
    shapes: Floats
    name_recalls: Floats
    refiner: Mapping[str, Floats]
    refitted: Mapping[str, Floats] = field(default_factory=dict)

    def cue(self, regions: Regions, features: Features) -> Cue:
        placed = unit((features[EMBEDDING] - self.centre) @ self.whitening)
        shown = kernel(placed, self.centres) @ self.votes.T
        shifts = features[LAYOUT] @ self.refiner["weights"] + self.refiner["bias"]
        return self.cue_from(regions, Predictions(shown, placed @ self.prototypes.T, shifts))

    def cue_from(self, regions: Regions, predicted: Predictions) -> Cue:
        shown = np.maximum(predicted.shown, 0)
        second, best = np.sort(np.pad(shown, ((0, 0), (2, 0))), axis=1)[:, -2:].T
        # A template's box is the label's own already.
        shifts = predicted.shifts[:, :4].clip(-_MAX_SHIFT, _MAX_SHIFT)
        shifts = shifts * (1 - match_strengths(regions))[:, None]
        boxes = regions.boxes + shifts * box_sides(regions.boxes)
        sides = box_sides(boxes)
        deviations = (np.log(sides[:, :1] / sides[:, 1:2]) - self.shapes[:, 0]) / self.shapes[:, 1]
        columns: dict[str, Array] = {
            "has_examples": np.ones(1),
            "regression": np.tanh(1.5 * shown),
            "other_brand": np.where(shown >= best[:, None], second[:, None], best[:, None]),
            "prototype": np.maximum(predicted.cosines, 0),
            "predicted_iou": predicted.shifts[:, 4:].clip(0, 1),
            "odd_shape": np.minimum(np.abs(deviations), 3),
            "name_misses": 1 - self.name_recalls,
        }
        return Cue(self.brands, shown, columns, boxes=boxes)


def kernel(placed: Array, centres: Array) -> Floats:
    return np.maximum(placed @ centres.T, 0) ** _POLYNOMIAL_DEGREE
