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
    found = (Regions.merge([photo.detections, photo.candidates]) for photo in photos)
    truth_set = _coco((photo.truth for photo in photos), len(photos), numbers)
    found_set = _coco(found, len(photos), numbers)
    if not (brands and found_set.anns):
        return np.zeros((len(ious), len(brands), 101))
    scorer = COCOeval_faster(truth_set, found_set, "bbox", print_function=lambda *_: None)
    scorer.params.iouThrs = ious
    scorer.params.maxDets = [100]
    scorer.params.areaRng, scorer.params.areaRngLbl = [[0, 1e18]], ["all"]
    scorer.evaluate()
    scorer.accumulate()
    return scorer.eval["precision"][:, :, :, 0, 0].transpose(0, 2, 1)


def _coco(photos: Iterable[Regions], count: int, numbers: dict[str, int]) -> Any:
    annotations: list[dict[str, Any]] = []
    for image_id, regions in enumerate(photos, 1):
        boxes = to_xywh(regions.boxes.astype(float)).tolist()
        for box, score, label in zip(boxes, regions.scores.tolist(), regions.labels, strict=True):
            if label in numbers:
                ids = {"id": len(annotations) + 1, "image_id": image_id}
                shape = {"bbox": box, "area": box[2] * box[3], "iscrowd": 0}
                annotations.append({**ids, **shape, "category_id": numbers[label], "score": score})
    return COCO(
        {
            "images": [{"id": number} for number in range(1, count + 1)],
            "categories": [{"id": number, "name": name} for name, number in numbers.items()],
            "annotations": annotations,
        }
    )
