"""One photo's truth beside what was found in it."""

from dataclasses import dataclass, field

import numpy as np

from logocli._base.arrays import Array
from logocli._base.boxes import at_one_place, box_areas, box_intersections, box_overlaps
from logocli._base.regions import Regions


@dataclass(frozen=True)
class Comparison:
    """Labels are spelt alike throughout. `crowds` are COCO's regions of uncounted logos."""

    truth: Regions
    detections: Regions
    candidates: Regions
    crowds: Regions = field(default_factory=Regions.empty)

    def judged(self, iou: float) -> Regions:
        """Return the detections, less the unmatched ones that lie in a crowd of their brand."""
        found = self.detections
        if not len(self.crowds):
            return found
        within = box_intersections(found.boxes, self.crowds.boxes) / box_areas(found.boxes)[:, None]
        crowded = ((within >= iou) & (found.labels[:, None] == self.crowds.labels)).any(axis=1)
        return found[~crowded | (match(self.truth, found, iou) >= 0)]


def match(truth: Regions, found: Regions, iou: float) -> Array:
    """Return, for each found region, the index of the true box that it claims, or -1.

    As in COCO, better scores choose first, and take the free box of their brand they overlap most.
    """
    claims = np.full(len(found), -1)
    if not (len(truth) and len(found)):
        return claims
    overlaps = box_overlaps(found.boxes.astype(float), truth.boxes.astype(float))
    overlaps[found.labels[:, None] != truth.labels] = -1
    order = np.argsort(-found.scores, kind="stable")
    for index in order[overlaps[order].max(axis=1) >= iou]:
        best = overlaps[index].argmax()
        if overlaps[index, best] >= iou:
            claims[index] = best
            overlaps[:, best] = -1
    return claims


def placed(regions: Regions, others: Regions) -> Array:
    """Return which regions have one of `others` of their brand at their place."""
    same = at_one_place(regions.boxes.astype(float), others.boxes.astype(float))
    return (same & (regions.labels[:, None] == others.labels)).any(axis=1)


def best_overlaps(truth: Regions, found: Regions) -> Array:
    """Return each true box's largest IoU with a found region of any brand."""
    return box_overlaps(truth.boxes, found.boxes).max(axis=1, initial=0)


def weighted_hits(regions: Regions, others: Regions) -> Array:
    """Return each region's IoU with the nearest of `others`, or 0 where their brands differ.

    These are the terms of eq. 4 and 5 of Aoki et al., with nearness taken between centres.
    """
    if not (len(regions) and len(others)):
        return np.zeros(len(regions))
    centres, other_centres = (r.boxes[:, :2] + r.boxes[:, 2:] for r in (regions, others))
    nearest = np.linalg.norm(centres[:, None] - other_centres, axis=2).argmin(axis=1)
    overlaps = box_overlaps(regions.boxes, others.boxes)[np.arange(len(regions)), nearest]
    return overlaps * (regions.labels == others.labels[nearest])
