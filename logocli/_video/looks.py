"""The picture of a look, and what was found in it, sample by sample."""

import numpy as np

from logocli._base import Photo, Regions
from logocli._formats.media.video import Video
from logocli._video.plan import Look, Plan

_GREY = 110
_EDGE = 2


def picture_of(look: Look, plan: Plan, video: Video) -> Photo:
    if look.sample is not None:
        return video.frame(plan.samples[look.sample].timestamp)
    height = max(top + box[3] - box[1] for _, box, (_, top) in look.patches)
    pixels = np.full((height, plan.size[0], 3), _GREY, np.uint8)
    for sample in look.samples:
        frame = video.frame(plan.samples[sample].timestamp).pixels
        for _, (left, top, right, bottom), (x, y) in (
            p for p in look.patches if p.sample == sample
        ):
            pixels[y : y + bottom - top, x : x + right - left] = frame[top:bottom, left:right]
    return Photo(pixels)


def in_sample(found: Regions, look: Look, sample: int, plan: Plan) -> Regions:
    """Return those regions of a look's picture that are of one sample, in that frame's pixels."""
    if look.sample is not None:
        return found
    parts = []
    for _, box, corner in (patch for patch in look.patches if patch.sample == sample):
        moved = found.boxes + np.tile(np.subtract(box[:2], corner), 2)
        # What reaches the patch's edge may go on beyond it, unless the frame ends there too.
        margins = np.where(np.equal(box, [0, 0, *plan.size]), -_EDGE, _EDGE)
        is_within = ((moved - box) * [1, 1, -1, -1] >= margins).all(axis=1)
        parts.append(Regions(moved, found.scores, found.labels, found.data)[is_within])
    return Regions.merge(parts).clipped(*plan.size)
