"""Proposing the union of two neighbouring regions, such as a symbol and its word.

A union is not cropped and embedded. It takes the stronger of its two parts' evidence.
"""

import numpy as np

from logocli import HINT, Array, Labels, Regions, box_areas, box_intersections, box_overlaps, nms
from logocli_deep import columns

_MAX_GAP = 0.7  # In heights of the lower box.
_MAX_AREA_RATIO = 6
_DUPLICATE_IOU = 0.7


def unions(regions: Regions, objectness: Array, texts: Labels) -> tuple[Regions, Array, Array]:
    """Join each region with text to those that are lined up beside, above or below it.

    Returns:
        The unions, and for each the index of its word and that of its other part.
    """
    boxes, areas = regions.boxes, box_areas(regions.boxes)
    sides = boxes[:, 2:] - boxes[:, :2]
    low, high = np.minimum(boxes[:, None], boxes), np.maximum(boxes[:, None], boxes)
    shared, shorter = low[..., 2:] - high[..., :2], np.minimum(sides[:, None], sides)
    lengths = np.char.str_len(texts)
    is_pair = (
        ((shared > 0.6 * shorter).sum(axis=2) == 1)
        & (-shared.min(axis=2) < _MAX_GAP * shorter[..., 1])
        & (np.abs(np.log(areas[:, None] / areas)) < np.log(_MAX_AREA_RATIO))
        & (box_intersections(boxes, boxes) < 0.5 * np.minimum(areas[:, None], areas))
        & (lengths[:, None] > np.maximum(lengths, 1))
        & ~(regions.is_turned[:, None] | regions.is_turned)
    )
    words, others = np.nonzero(is_pair)
    hulls = np.concatenate([low[..., :2], high[..., 2:]], axis=2)[is_pair]
    scores = np.sqrt(objectness[words] * objectness[others])
    order = np.argsort(-scores, kind="stable")
    order = order[box_overlaps(hulls[order], boxes).max(axis=1) < _DUPLICATE_IOU]
    kept = order[nms(hulls[order], _DUPLICATE_IOU, len(regions))]
    carried = regions[words[kept]].without_columns(HINT, *columns.ALL).data
    joined = Regions(hulls[kept], scores[kept], data=carried).with_columns({columns.IS_UNION: True})
    return joined, words[kept], others[kept]
