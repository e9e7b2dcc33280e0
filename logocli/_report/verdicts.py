"""What became of each true logo and each detection, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logocli._base import Array, Regions, box_areas, box_intersections, box_overlaps
from logocli._metrics.comparison import Comparison, match

# A box that overlaps its logo less than this is taken to be about something else.
_LOOSE = 0.1


@dataclass(frozen=True)
class Verdict:
    """One true logo, or one detection.

    Attributes:
        right: The logo was found, or the detection is of a true logo.
        counterpart: The brand of the box on the other side that it is paired with, if any.
        cause: What went wrong, in words; empty if nothing did.
    """

    photo: int
    brand: str
    box: Array
    score: float
    right: bool
    counterpart: str | None
    cause: str

    @property
    def side(self) -> float:
        """The side of a square of the same area, in pixels."""
        return float(np.sqrt(np.prod(self.box[2:] - self.box[:2])))


@dataclass(frozen=True)
class Verdicts:
    """`logos` are in the order of the truth, and so line up between results files."""

    logos: list[Verdict]
    detections: list[Verdict]


def judge(photos: Sequence[Comparison], unscored: Sequence[Regions], iou: float) -> Verdicts:
    """Judge every box. `unscored` are each photo's detections of brands that are not labelled."""
    verdicts = Verdicts([], [])
    for number, (whole, others) in enumerate(zip(photos, unscored, strict=True)):
        photo = replace(whole, detections=whole.judged(iou))
        if len(photo.truth) or len(photo.detections):
            pairs = _pair(photo.truth, photo.detections, iou)
            verdicts.logos.extend(_judge_logos(number, photo, others, pairs, iou))
            verdicts.detections.extend(_judge_detections(number, photo, pairs, iou))
    return verdicts


def _pair(truth: Regions, found: Regions, iou: float) -> Array:
    """Return each detection's true box or -1: as scored, then among the rest whatever the brand."""
    pairs = match(truth, found, iou)
    spare, free = np.flatnonzero(pairs < 0), np.setdiff1d(np.arange(len(truth)), pairs)
    if len(spare) and len(free):
        nameless = Regions(found.boxes[spare], found.scores[spare])
        claims = match(Regions(truth.boxes[free]), nameless, iou)
        pairs[spare[claims >= 0]] = free[claims[claims >= 0]]
    return pairs


def _judge_logos(
    number: int, photo: Comparison, others: Regions, pairs: Array, iou: float
) -> Iterator[Verdict]:
    named = dict(zip(pairs.tolist(), photo.detections.labels.tolist(), strict=True))
    truth = photo.truth
    for index, (box, brand) in enumerate(zip(truth.boxes, truth.labels.tolist(), strict=True)):
        called = named.get(index)
        if called is None:
            cause = _why_missed(box, brand, photo, others, iou)
        else:
            cause = "" if called == brand else f"Called {called}"
        yield Verdict(number, brand, box, 1.0, called == brand, called, cause)


def _why_missed(box: Array, brand: str, photo: Comparison, others: Regions, iou: float) -> str:
    weak = (_overlaps(box, photo.candidates) >= iou) & (photo.candidates.labels == brand)
    if weak.any():
        return f"Scored only {photo.candidates.scores[weak].max():.2f}"
    if len(named := others.labels[_overlaps(box, others) >= iou]):
        return f"Called {named[0]}"
    nearest = _overlaps(box, photo.detections)[photo.detections.labels == brand].max(initial=0)
    if nearest >= iou:
        return "Shares a box with another logo"
    return f"Loose box, IoU {nearest:.2f}" if nearest >= _LOOSE else "Not found"


def _judge_detections(
    number: int, photo: Comparison, pairs: Array, iou: float
) -> Iterator[Verdict]:
    truth, found = photo.truth, photo.detections
    rows = zip(found.boxes, found.scores.tolist(), found.labels.tolist(), pairs, strict=True)
    for box, score, brand, pair in rows:
        true_brand = str(truth.labels[pair]) if pair >= 0 else None
        cause = "" if true_brand == brand else _why_false(box, brand, truth, iou)
        yield Verdict(number, brand, box, score, true_brand == brand, true_brand, cause)


def _why_false(box: Array, brand: str, truth: Regions, iou: float) -> str:
    overlaps = _overlaps(box, truth)
    if overlaps.max(initial=0) < _LOOSE:
        shared = box_intersections(box[None], truth.boxes)[0]
        if shared.max(initial=0) > box_areas(box[None])[0] / 2:
            return f"Inside the label of {truth.labels[shared.argmax()]}"
        if (held := shared > box_areas(truth.boxes) / 2).any():
            return f"Around the label of {truth.labels[held.argmax()]}"
        return "No logo is labelled here"
    overlap, true_brand = overlaps.max(), truth.labels[overlaps.argmax()]
    if true_brand != brand:
        return f"Labelled {true_brand}"
    return "A second box on one logo" if overlap >= iou else f"Loose box, IoU {overlap:.2f}"


def _overlaps(box: Array, regions: Regions) -> Array:
    return box_overlaps(box[None].astype(float), regions.boxes.astype(float))[0]
