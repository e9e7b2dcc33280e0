"""Weighted boxes fusion (Solovyev et al., 2021) of the small network's regions and DINOv2's."""

import math
from collections.abc import Sequence

import numpy as np

from logocli import CORNERS, Array, Photo, Regions, box_areas, box_overlaps
from logocli_deep.detector.windows import nms_with_voting, rescored

# The weight of a region's own score, from either network, and that of the other's score there.
_SMALL_WEIGHT, _DINO_WEIGHT, _SUPPORT_WEIGHT = 0.6, 0.8, 0.3
_SUPPORT_IOUS = 0.2, 0.6  # Another box lends none of its score at the first, and all at the second.
_SAME_IOU = 0.5
_VISIBLE_SHARES = 0.033, 0.077  # Of the photo's side: DINOv2 sees no such logo, and every one.


def fuse(by_network: Sequence[Regions], photo: Photo) -> Regions:
    """Join the regions of one network or two. A logo too small for DINOv2 keeps its score."""
    if len(by_network) == 1:
        return by_network[0]
    small, dino = by_network
    overlaps = box_overlaps(small.boxes, dino.boxes)
    support = np.interp(overlaps, _SUPPORT_IOUS, (0, _SUPPORT_WEIGHT))
    if len(small):  # The head gives no corners, so its box is turned as the other network's is.
        turned = small[(support * small.scores[:, None]).argmax(axis=0)]
        is_same = overlaps.max(axis=0) > _SAME_IOU
        dino = dino.with_columns(
            {name: turned.column(name, np.float32) * is_same for name in CORNERS}
        )

    def joined(regions: Regions, weight: float, lent: Array) -> Array:
        return np.minimum(weight * regions.scores + lent.max(axis=1, initial=0), 1)

    shares = np.sqrt(box_areas(small.boxes)) / math.sqrt(photo.width * photo.height)
    visibility = np.interp(shares, _VISIBLE_SHARES, (0, 1))
    change = joined(small, _SMALL_WEIGHT, support * dino.scores) - small.scores
    both = Regions.merge(
        [
            rescored(small, small.scores + visibility * change),
            rescored(dino, joined(dino, _DINO_WEIGHT, support.T * small.scores)),
        ]
    )
    return nms_with_voting(both, len(both))
