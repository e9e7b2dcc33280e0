"""How well a training went, brand by brand."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logocli._base import Array, Regions
from logocli._metrics.comparison import match_placements

_GOOD_ENOUGH = 0.7
_FEWEST_PHOTOS = 3


class Unboxed(NamedTuple):
    """A clear logo of a trained brand that has no box. `box` is left, top, right and bottom."""

    photo: str
    brand: str
    box: tuple[int, ...]


class Outcome(NamedTuple):
    """One photo's true boxes, the logos that they lack, and what a model found there."""

    truth: Regions
    unboxed: Regions
    found: Regions


@dataclass(frozen=True)
class BrandAssessment:
    """One brand's figures. They are None where there was nothing to count.

    Attributes:
        proposed: The share of its `logos` that a region overlaps by an IoU of 0.5.
        held_back: How many of them a model was tested on that had not learned from their photos.
        precision: With `recall`, of that model's placements.
    """

    logos: int
    photos: int
    proposed: float
    held_back: int
    precision: float | None
    recall: float | None

    @property
    def needs_more(self) -> bool:
        figures = (share for share in (self.precision, self.recall) if share is not None)
        return self.photos < _FEWEST_PHOTOS or min(figures, default=1) < _GOOD_ENOUGH


@dataclass(frozen=True)
class Assessment:
    """With `is_one_shot`, the photos held back were other frames of the shot that was learned."""

    brands: dict[str, BrandAssessment]
    unboxed: list[Unboxed]
    is_one_shot: bool


def assess_brands(
    labelled: Iterable[tuple[Regions, Array]], outcomes: Sequence[Outcome]
) -> dict[str, BrandAssessment]:
    """`labelled` has each photo's true boxes, and the best IoU with which each is proposed."""
    logos, photos, proposed, held, recalled, found, right = (Counter[str]() for _ in range(7))
    for truth, overlaps in labelled:
        logos.update(truth.labels.tolist())
        photos.update(set(truth.labels.tolist()))
        proposed.update(truth.labels[overlaps >= 0.5].tolist())
    for truth, unboxed, detections in outcomes:
        is_recalled, is_right = match_placements(truth, detections)
        _, is_unboxed = match_placements(unboxed, detections)
        held.update(truth.labels.tolist())
        recalled.update(truth.labels[is_recalled].tolist())
        found.update(detections.labels[is_right | ~is_unboxed].tolist())
        right.update(detections.labels[is_right].tolist())
    return {
        brand: BrandAssessment(
            logos[brand],
            photos[brand],
            proposed[brand] / logos[brand],
            held[brand],
            right[brand] / found[brand] if found[brand] else None,
            recalled[brand] / held[brand] if held[brand] else None,
        )
        for brand in sorted(logos, key=str.casefold)
    }


def recall(outcomes: Sequence[Outcome]) -> float:
    hits = np.concatenate(
        [[], *(match_placements(truth, found)[0] for truth, _, found in outcomes)]
    )
    return float(hits.mean()) if len(hits) else 0.0
