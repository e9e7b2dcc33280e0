"""COCO average precision, with the same results as pycocotools.

pycocotools visits every pair of photo and brand, which takes too long with thousands of each.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from logocli._base import Array, Regions
from logocli._metrics.comparison import Comparison, match_at_each

COCO_IOUS = np.linspace(0.5, 0.95, 10)
_RECALLS = np.linspace(0, 1, 101)
_MAX_DETECTIONS = 100  # Per photo and brand: COCO's maxDets.


def precision_curves(photos: Sequence[Comparison], brands: Sequence[str], ious: Array) -> Array:
    """Return (ious, brands, 101) precisions at recalls from 0 to 1; a curve's mean is its AP.

    Candidates count as well as detections. Every brand must have a true box.
    """
    curves = np.zeros((len(ious), len(brands), len(_RECALLS)))
    brand_indices = {brand: index for index, brand in enumerate(brands)}
    truth_counts = Counter(label for photo in photos for label in photo.truth.labels.tolist())
    classes: list[int] = []
    scores = [np.empty(0, np.float32)]
    outcomes = [np.empty((len(ious), 0), np.int8)]
    for photo in photos:
        if len(found := _top_detections(photo)):
            is_hit = match_at_each(photo.truth, found, np.minimum(ious, 1 - 1e-10)) >= 0
            is_ignored = photo.crowd_overlaps(found) >= ious[:, None]
            classes += [brand_indices.get(label, -1) for label in found.labels.tolist()]
            scores.append(found.scores)
            # 1: true positive, 0: ignored in a crowd, -1: false positive.
            outcomes.append(np.where(is_hit, 1, np.where(is_ignored, 0, -1)).astype(np.int8))
    order = np.lexsort((-np.concatenate(scores), np.array(classes, int)))
    table = np.hstack(outcomes)[:, order]
    bounds = np.searchsorted(np.array(classes)[order], range(len(brands) + 1))
    for index, brand in enumerate(brands):
        brand_outcomes = table[:, bounds[index] : bounds[index + 1]]
        hits = np.cumsum(brand_outcomes > 0, axis=1)
        precisions = np.zeros((len(ious), brand_outcomes.shape[1] + 1))
        precisions[:, :-1] = hits / np.maximum(np.cumsum(brand_outcomes != 0, axis=1), 1)
        envelope = np.maximum.accumulate(precisions[:, ::-1], axis=1)[:, ::-1]
        for row, recalls in enumerate(hits / truth_counts[brand]):
            curves[row, index] = envelope[row, recalls.searchsorted(_RECALLS)]
    return curves


def _top_detections(photo: Comparison) -> Regions:
    found = (
        Regions.merge([photo.detections, photo.candidates])
        if len(photo.candidates)
        else photo.detections
    )
    if len(found) <= _MAX_DETECTIONS:
        return found
    ranked = found.best_first()
    ranks = defaultdict[str, Iterator[int]](count)  # One counter for each brand.
    return ranked[np.array([next(ranks[label]) for label in ranked.labels]) < _MAX_DETECTIONS]
