"""Joining the small network's regions and the hybrid network's."""

from collections.abc import Sequence

import numpy as np

from logocli import Photo, Regions, box_areas
from logocli_deep.detector.windows import nms_with_voting, rescored

_VISIBLE_SHARES = 0.033, 0.077  # Of the photo's side: DINOv2 sees no such logo, and every one.
_SMALL_WEIGHT = 0.8


def fuse(by_network: Sequence[Regions], photo: Photo) -> Regions:
    """The hybrid network is more often right, so the small one counts less where it sees well."""
    small, *hybrid = by_network
    if not hybrid:
        return small
    shares = np.sqrt(box_areas(small.boxes) / (photo.width * photo.height))
    weights = np.interp(shares, _VISIBLE_SHARES, (1, _SMALL_WEIGHT))
    both = Regions.merge([rescored(small, small.scores * weights), *hybrid])
    return nms_with_voting(both, len(both))
