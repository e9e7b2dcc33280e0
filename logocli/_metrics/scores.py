"""Every measure, overall and by brand."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from logocli._base import Array
from logocli._metrics.average_precision import COCO_IOUS, precision_curves
from logocli._metrics.comparison import (
    Comparison,
    best_overlaps,
    match,
    match_placements,
    weighted_hits,
)


@dataclass(frozen=True)
class Scores:
    """Measures as fractions. One that has nothing to count is 0.

    Attributes:
        logos: The number of true boxes.
        map: COCO AP, averaged over IoUs from 0.5 to 0.95; `map50` is at 0.5 alone.
        map_at_iou: AP at the chosen IoU, which `precision`, `recall` and `f1` use too.
        abo: The mean of each true box's best overlap with a detection of any brand.
        coverage: The share of true boxes whose best overlap reaches the chosen IoU.
        paper_precision: With `paper_recall` and `paper_f`, the overlap-weighted measures of
            Aoki et al., averaged over the photos that have a detection, or a logo.
        placement_precision: The share of detections that pair, one to one, with a true box of their
            brand at their place; `placement_recall` is the same share of the true boxes.
        photo_precision: Of the photos in which a brand is reported, the share that show it
            anywhere; `photo_recall` is the reverse. Overall, each pair of photo and brand counts.
        curve: Precision at 101 recalls from 0 to 1, at the chosen IoU.
    """

    logos: int
    detections: int
    map: float
    map50: float
    map_at_iou: float
    precision: float
    recall: float
    f1: float
    abo: float
    coverage: float
    paper_precision: float
    paper_recall: float
    paper_f: float
    placement_precision: float
    placement_recall: float
    photo_precision: float
    photo_recall: float
    curve: list[float] = field(repr=False)


@dataclass
class _BoxTally:
    """Running results for detections, or for true boxes.

    Attributes:
        values: For each box: whether a detection is a hit, or a true box's best IoU.
        paper_means: For each photo with a box, the mean of `weighted_hits`.
        placed: The number of boxes that `match_placements` paired.
    """

    values: list[float] = field(default_factory=list)
    paper_means: list[float] = field(default_factory=list)
    placed: int = 0

    def add(self, values: Array, weighted: Array, is_placed: Array) -> None:
        self.values += values.tolist()
        self.paper_means.append(float(weighted.mean()))
        self.placed += int(is_placed.sum())


@dataclass
class _Tally:
    """`photos` is a confusion matrix: counts by (brand is labelled, brand is reported)."""

    detections: _BoxTally = field(default_factory=_BoxTally)
    logos: _BoxTally = field(default_factory=_BoxTally)
    photos: Counter[tuple[bool, bool]] = field(default_factory=Counter)

    def scores(self, curves: Array, iou: float) -> Scores:
        """`curves` is (11, brands, 101): at the ten COCO IoUs, then at the chosen one."""
        hits, overlaps = self.detections.values, self.logos.values
        precision = _mean(hits)
        recall = sum(hits) / max(len(overlaps), 1)
        paper_precision = _mean(self.detections.paper_means)
        paper_recall = _mean(self.logos.paper_means)
        photo_hits = self.photos[True, True]
        return Scores(
            logos=len(overlaps),
            detections=len(hits),
            map=_mean(curves[:-1]),
            map50=_mean(curves[0]),
            map_at_iou=_mean(curves[-1]),
            precision=precision,
            recall=recall,
            f1=_harmonic_mean(precision, recall),
            abo=_mean(overlaps),
            coverage=_mean(np.array(overlaps) >= iou),
            paper_precision=paper_precision,
            paper_recall=paper_recall,
            paper_f=_harmonic_mean(paper_precision, paper_recall),
            placement_precision=self.detections.placed / max(len(hits), 1),
            placement_recall=self.logos.placed / max(len(overlaps), 1),
            photo_precision=photo_hits / max(photo_hits + self.photos[False, True], 1),
            photo_recall=photo_hits / max(photo_hits + self.photos[True, False], 1),
            curve=(curves[-1].sum(axis=0) / max(curves.shape[1], 1)).tolist(),
        )


def score_photos(photos: Sequence[Comparison], iou: float) -> tuple[Scores, dict[str, Scores]]:
    """Return the measures over all brands, and for each brand that has a logo or a detection."""
    overall = _Tally()
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    for photo in photos:
        truth, found = photo.truth, photo.judged(iou)
        is_recalled, is_placed = match_placements(truth, found)
        labelled, reported = set(truth.labels.tolist()), set(found.labels.tolist())
        # A brand that only a crowd shows is neither right nor wrong.
        for brand in labelled | (reported - set(photo.crowds.labels.tolist())):
            is_reported = brand in photo.detections.labels
            for tally in overall, tallies[brand]:
                tally.photos[brand in labelled, is_reported] += 1
        if len(found):
            hits, weighted = match(truth, found, iou) >= 0, weighted_hits(found, truth)
            overall.detections.add(hits, weighted, is_placed)
            for brand in reported:
                of_brand = found.labels == brand
                tallies[brand].detections.add(
                    hits[of_brand], weighted[of_brand], is_placed[of_brand]
                )
        if len(truth):
            overlaps, weighted = best_overlaps(truth, found), weighted_hits(truth, found)
            overall.logos.add(overlaps, weighted, is_recalled)
            for brand in labelled:
                of_brand = truth.labels == brand
                tallies[brand].logos.add(
                    overlaps[of_brand], weighted[of_brand], is_recalled[of_brand]
                )

    ordered = sorted(tallies, key=str.casefold)
    present = [brand for brand in ordered if tallies[brand].logos.values]
    curves = precision_curves(photos, present, np.append(COCO_IOUS, iou))
    columns = {brand: [index] for index, brand in enumerate(present)}
    by_brand = {
        brand: tallies[brand].scores(curves[:, columns.get(brand, [])], iou) for brand in ordered
    }
    return overall.scores(curves, iou), by_brand


def _mean(values: Sequence[float] | Array) -> float:
    if isinstance(values, np.ndarray):
        return float(values.sum() / max(values.size, 1))
    return sum(values) / max(len(values), 1)


def _harmonic_mean(first: float, second: float) -> float:
    return 2 * first * second / (first + second) if first + second else 0.0
