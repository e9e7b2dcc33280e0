"""COCO average precision."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from logocli._base.arrays import Array
from logocli._base.boxes import to_xywh
from logocli._base.regions import Regions
from logocli._metrics.comparison import Comparison

COCO_IOUS = np.linspace(0.5, 0.95, 10)


def precision_curves(photos: Sequence[Comparison], brands: Sequence[str], ious: Array) -> Array:
    """Return (ious, brands, 101) precisions at recalls from 0 to 1; a curve's mean is its AP.

    Candidates count as well as detections. Every brand must have a true box.
    """
    numbers = {brand: number for number, brand in enumerate(brands, 1)}
    found = _entries((photo.detections for photo in photos), numbers)
    found += _entries((photo.candidates for photo in photos), numbers)
    if not found:
        return np.zeros((len(ious), len(brands), 101))
    truth = _entries((photo.truth for photo in photos), numbers)
    truth += _entries((photo.crowds for photo in photos), numbers, iscrowd=1)
    truth_set, found_set = (_coco(entries, len(photos), numbers) for entries in (truth, found))
    scorer = COCOeval_faster(truth_set, found_set, "bbox", print_function=lambda *_: None)
    scorer.params.iouThrs = ious
    scorer.params.maxDets = [100]
    scorer.params.areaRng, scorer.params.areaRngLbl = [[0, 1e18]], ["all"]
    scorer.evaluate()
    scorer.accumulate()
    return scorer.eval["precision"][:, :, :, 0, 0].transpose(0, 2, 1)


def _entries(
    photos: Iterable[Regions], numbers: dict[str, int], iscrowd: int = 0
) -> list[dict[str, Any]]:
    return [
        {
            "image_id": image_id,
            "category_id": numbers[label],
            "bbox": box,
            "area": box[2] * box[3],
            "score": score,
            "iscrowd": iscrowd,
        }
        for image_id, regions in enumerate(photos, 1)
        for box, score, label in zip(
            to_xywh(regions.boxes.astype(float)).tolist(),
            regions.scores.tolist(),
            regions.labels,
            strict=True,
        )
        if label in numbers
    ]


def _coco(entries: list[dict[str, Any]], photos: int, numbers: dict[str, int]) -> Any:
    for number, entry in enumerate(entries, 1):
        entry["id"] = number
    return COCO(
        {
            "images": [{"id": number} for number in range(1, photos + 1)],
            "categories": [{"id": number, "name": name} for name, number in numbers.items()],
            "annotations": entries,
        }
    )
