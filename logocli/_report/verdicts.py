"""What became of each true logo and each detection, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logocli._base import Array, Regions, box_areas, box_intersections, box_overlaps
from logocli._metrics.comparison import Comparison, match

# A box that overlaps its logo less than this is taken to be about something else.
_MIN_LOCALISATION_IOU = 0.1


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
    correct: bool
    matched_brand: str | None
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
    for photo_index, (comparison, others) in enumerate(zip(photos, unscored, strict=True)):
        photo = replace(comparison, detections=comparison.judged(iou))
        if len(photo.truth) or len(photo.detections):
            pairs = _match_boxes(photo.truth, photo.detections, iou)
            verdicts.logos.extend(_judge_logos(photo_index, photo, others, pairs, iou))
            verdicts.detections.extend(_judge_detections(photo_index, photo, pairs, iou))
    return verdicts


def _match_boxes(truth: Regions, detections: Regions, iou: float) -> Array:
    """Return each detection's true box or -1: as scored, then among the rest whatever the brand."""
    pairs = match(truth, detections, iou)
    unmatched, missed = np.flatnonzero(pairs < 0), np.setdiff1d(np.arange(len(truth)), pairs)
    if len(unmatched) and len(missed):
        class_agnostic = Regions(detections.boxes[unmatched], detections.scores[unmatched])
        matches = match(Regions(truth.boxes[missed]), class_agnostic, iou)
        pairs[unmatched[matches >= 0]] = missed[matches[matches >= 0]]
    return pairs


def _judge_logos(
    photo_index: int, photo: Comparison, others: Regions, pairs: Array, iou: float
) -> Iterator[Verdict]:
    predictions = dict(zip(pairs.tolist(), photo.detections.labels.tolist(), strict=True))
    truth = photo.truth
    for index, (box, brand) in enumerate(zip(truth.boxes, truth.labels.tolist(), strict=True)):
        predicted = predictions.get(index)
        if predicted is None:
            cause = _miss_cause(box, brand, photo, others, iou)
        else:
            cause = "" if predicted == brand else f"Called {predicted}"
        yield Verdict(photo_index, brand, box, 1.0, predicted == brand, predicted, cause)


def _miss_cause(box: Array, brand: str, photo: Comparison, others: Regions, iou: float) -> str:
    below_threshold = (_ious(box, photo.candidates) >= iou) & (photo.candidates.labels == brand)
    if below_threshold.any():
        return f"Scored only {photo.candidates.scores[below_threshold].max():.2f}"
    if len(other_labels := others.labels[_ious(box, others) >= iou]):
        return f"Called {other_labels[0]}"
    best_iou = _ious(box, photo.detections)[photo.detections.labels == brand].max(initial=0)
    if best_iou >= iou:
        return "Shares a box with another logo"
    return f"Loose box, IoU {best_iou:.2f}" if best_iou >= _MIN_LOCALISATION_IOU else "Not found"


def _judge_detections(
    photo_index: int, photo: Comparison, pairs: Array, iou: float
) -> Iterator[Verdict]:
    truth, detections = photo.truth, photo.detections
    rows = zip(
        detections.boxes, detections.scores.tolist(), detections.labels.tolist(), pairs, strict=True
    )
    for box, score, brand, pair in rows:
        true_brand = str(truth.labels[pair]) if pair >= 0 else None
        cause = "" if true_brand == brand else _false_positive_cause(box, brand, truth, iou)
        yield Verdict(photo_index, brand, box, score, true_brand == brand, true_brand, cause)


def _false_positive_cause(box: Array, brand: str, truth: Regions, iou: float) -> str:
    ious = _ious(box, truth)
    if ious.max(initial=0) < _MIN_LOCALISATION_IOU:
        intersections = box_intersections(box[None], truth.boxes)[0]
        if intersections.max(initial=0) > box_areas(box[None])[0] / 2:
            return f"Inside the label of {truth.labels[intersections.argmax()]}"
        if (enclosed := intersections > box_areas(truth.boxes) / 2).any():
            return f"Around the label of {truth.labels[enclosed.argmax()]}"
        return "No logo is labelled here"
    best_iou, true_brand = ious.max(), truth.labels[ious.argmax()]
    if true_brand != brand:
        return f"Labelled {true_brand}"
    return "A second box on one logo" if best_iou >= iou else f"Loose box, IoU {best_iou:.2f}"


def _ious(box: Array, regions: Regions) -> Array:
    return box_overlaps(box[None].astype(float), regions.boxes.astype(float))[0]
