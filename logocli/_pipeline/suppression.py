"""Keeping one box for each logo."""

import numpy as np

from logocli._base import Regions, box_areas, box_intersections, nms, vote_boxes
from logocli._plugins import Options, option

# Weaker regions than these never reach a photo's best few, and the pairwise table stays small.
_CONSIDERED = 300
_VOTER_IOU = 0.4


class SuppressionOptions(Options):
    """Which of several overlapping boxes are kept."""

    overlap: float = option(
        0.3, "Drop a box at this IoU with a better one of its brand.", tunable=True, gt=0, le=1
    )
    nesting: float = option(
        0.75,
        "Drop a box when this share of it, or of a better one of its brand, lies in the other.",
        tunable=True,
        gt=0,
        le=1,
    )
    rival_overlap: float = option(
        0.5, "Drop a box above this IoU with a better one of any brand.", tunable=True, gt=0, le=1
    )
    vote_margin: float = option(
        0.0,
        "Average each kept box with its neighbours that score within this of it; 0 for none.",
        tunable=True,
        ge=0,
    )
    candidates: int = option(
        10, "Boxes below the threshold to keep for each photo.", tunable=True, ge=0, le=100
    )


def suppress(regions: Regions, options: SuppressionOptions) -> Regions:
    """Return, best first, the regions that no better kept region covers."""
    ranked = regions.best_first()[:_CONSIDERED]
    areas = box_areas(ranked.outlines)
    shared = box_intersections(ranked.outlines, ranked.outlines)
    overlaps = shared / (areas[:, None] + areas - shared)
    nested = shared / np.minimum(areas[:, None], areas) > options.nesting
    same_brand = ranked.labels[:, None] == ranked.labels
    covers = same_brand & (nested | (overlaps > options.overlap))
    covers |= overlaps > options.rival_overlap

    kept = nms(ranked.boxes, covers.__getitem__)
    winners = ranked[kept]
    if not options.vote_margin:
        return winners

    closeness = 1 - np.abs(winners.scores[:, None] - ranked.scores) / options.vote_margin
    weights = np.maximum(closeness, 0) * same_brand[kept]
    # Turned boxes whose upright ones overlap may still be two logos.
    weights *= shared[kept] > 0
    boxes = vote_boxes(winners.boxes, ranked.boxes, weights, _VOTER_IOU)
    return Regions(boxes, winners.scores, winners.labels, winners.data)
