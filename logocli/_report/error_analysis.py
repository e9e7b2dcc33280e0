"""Error analysis: whether each true box and detection is correct, and if not, why."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logocli._base import Array, Regions, at_one_place, box_areas, box_intersections, box_overlaps
from logocli._metrics.comparison import Comparison, match

# From this IoU up, a mistake is a localisation error. Below it, the boxes are unrelated.
_MIN_LOCALISATION_IOU = 0.1
_SIZE_EDGES = (32, 64, 128, 256)
SIZE_TITLES = ("Under 32", "32 to 64", "64 to 128", "128 to 256", "256 and up")
_MATRIX_BRANDS = 40


@dataclass(frozen=True)
class Verdict:
    """The outcome for one true box or one detection.

    Attributes:
        photo: The photo's index in the ground truth.
        correct: The true box was detected, or the detection is a true positive.
        matched_brand: The brand of the detection or true box that it is matched with, if any.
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


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix.

    Attributes:
        brands: The rows and columns: all brands, or else those with the most mistakes.
        hidden: How many further brands there are.
        counts: By true brand and detected brand. None stands for no box on that side.
        totals: The row sums.
    """

    brands: list[str]
    hidden: int
    counts: Counter[tuple[str | None, str | None]]
    totals: Counter[str | None]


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


def confusion(verdicts: Verdicts) -> Confusion:
    pairs: list[tuple[str | None, str | None]] = [
        (logo.brand, logo.matched_brand) for logo in verdicts.logos
    ]
    pairs += [
        (None, detection.brand)
        for detection in verdicts.detections
        if detection.matched_brand is None
    ]
    mistakes: Counter[str] = Counter()
    for verdict in (*verdicts.logos, *verdicts.detections):
        mistakes[verdict.brand] += not verdict.correct
    brands = sorted((brand for brand, _ in mistakes.most_common(_MATRIX_BRANDS)), key=str.casefold)
    totals = Counter(true_brand for true_brand, _ in pairs)
    return Confusion(brands, len(mistakes) - len(brands), Counter(pairs), totals)


def counts_by_size(verdicts: Sequence[Verdict]) -> list[tuple[int, int]]:
    """Return (correct, total) for each size range in `SIZE_TITLES`."""
    counts = Counter(
        (bisect_right(_SIZE_EDGES, verdict.side), verdict.correct) for verdict in verdicts
    )
    buckets = range(len(SIZE_TITLES))
    return [
        (counts[bucket, True], counts[bucket, True] + counts[bucket, False]) for bucket in buckets
    ]


def _match_boxes(truth: Regions, detections: Regions, iou: float) -> Array:
    """Return each detection's true box or -1. Boxes left over are matched whatever their brand."""
    pairs = match(truth, detections, iou)
    unmatched = np.flatnonzero(pairs < 0)
    missed = np.setdiff1d(np.arange(len(truth)), pairs)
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
    if best_iou >= _MIN_LOCALISATION_IOU:
        return f"Loose box, IoU {best_iou:.2f}"
    found = Regions.merge([photo.detections, others]).best_first()
    names = found.labels[at_one_place(box[None], found.boxes)[0]]
    return f"Called {names[0]}" if len(names) else "Not found"


def _judge_detections(
    photo_index: int, photo: Comparison, pairs: Array, iou: float
) -> Iterator[Verdict]:
    found = photo.detections
    rows = zip(found.boxes, found.scores.tolist(), found.labels.tolist(), pairs, strict=True)
    for box, score, brand, pair in rows:
        true_brand = str(photo.truth.labels[pair]) if pair >= 0 else None
        cause = "" if true_brand == brand else _false_positive_cause(box, brand, photo.truth, iou)
        yield Verdict(photo_index, brand, box, score, true_brand == brand, true_brand, cause)


def _false_positive_cause(box: Array, brand: str, truth: Regions, iou: float) -> str:
    ious = _ious(box, truth)
    best_iou = ious.max(initial=0)
    if best_iou < _MIN_LOCALISATION_IOU:
        intersections = box_intersections(box[None], truth.boxes)[0]
        if intersections.max(initial=0) > box_areas(box[None])[0] / 2:
            return f"Inside the label of {truth.labels[intersections.argmax()]}"
        if (enclosed := intersections > box_areas(truth.boxes) / 2).any():
            return f"Around the label of {truth.labels[enclosed.argmax()]}"
        return "No logo is labelled here"
    true_brand = truth.labels[ious.argmax()]
    if true_brand != brand:
        return f"Labelled {true_brand}"
    return "A second box on one logo" if best_iou >= iou else f"Loose box, IoU {best_iou:.2f}"


def _ious(box: Array, regions: Regions) -> Array:
    return box_overlaps(box[None].astype(float), regions.boxes.astype(float))[0]
