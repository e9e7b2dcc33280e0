"""Matching one photo's detections to its ground truth, in blocks to bound memory."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import scipy

from logocli._base import Array, Regions, at_one_place, box_areas, box_intersections, box_overlaps

_BLOCK_ROWS = 128


@dataclass(frozen=True)
class Comparison:
    """One photo's boxes, with brand names already unified. `crowds` are COCO's `iscrowd` boxes."""

    truth: Regions
    detections: Regions
    candidates: Regions
    crowds: Regions = field(default_factory=Regions.empty)

    def judged(self, iou: float) -> Regions:
        """Return the detections, less the unmatched ones that lie in a crowd of their brand."""
        found = self.detections
        if not len(self.crowds):
            return found
        return found[(self.crowd_overlaps(found) < iou) | (match(self.truth, found, iou) >= 0)]

    def crowd_overlaps(self, found: Regions) -> Array:
        """Return (N,) each region's largest intersection with a same-brand crowd, over its area."""
        boxes = found.boxes.astype(float)
        within = box_intersections(boxes, self.crowds.boxes) / box_areas(boxes)[:, None]
        return (within * (found.labels[:, None] == self.crowds.labels)).max(axis=1, initial=0)


def match(truth: Regions, found: Regions, iou: float) -> Array:
    """Return (N,) the index of each found region's matched true box, or -1.

    Greedy, as in COCO: by falling score, each takes the unmatched same-brand box of highest IoU.
    """
    return match_at_each(truth, found, np.array([iou]))[0]


def match_at_each(truth: Regions, found: Regions, ious: Array) -> Array:
    """Return (ious, N): `match` at each IoU threshold."""
    matches = np.full((len(ious), len(found)), -1)
    if not (len(truth) and len(found)):
        return matches
    order = np.argsort(-found.scores, kind="stable")
    true_boxes = truth.boxes.astype(float)
    taken = [set[int]() for _ in ious]
    for start in range(0, len(order), _BLOCK_ROWS):
        rows = order[start : start + _BLOCK_ROWS]
        overlaps = box_overlaps(found.boxes[rows].astype(float), true_boxes)
        found_rows, truth_rows = np.nonzero(overlaps >= ious.min())
        same = found.labels[rows[found_rows]] == truth.labels[truth_rows]
        found_rows, truth_rows = found_rows[same], truth_rows[same]
        values = overlaps[found_rows, truth_rows]
        ranked = np.lexsort((-truth_rows, -values, found_rows))
        pairs = list(
            zip(
                rows[found_rows[ranked]].tolist(),
                truth_rows[ranked].tolist(),
                values[ranked].tolist(),
                strict=True,
            )
        )
        for iou_matches, matched_truth, iou in zip(matches, taken, ious.tolist(), strict=True):
            last = -1
            for row, logo, overlap in pairs:
                if row != last and overlap >= iou and logo not in matched_truth:
                    iou_matches[row] = logo
                    last = row
                    matched_truth.add(logo)
    return matches


def match_placements(truth: Regions, found: Regions) -> tuple[Array, Array]:
    """Maximum bipartite matching of true boxes to same-brand detections that are `at_one_place`.

    Returns masks of the matched rows of `truth` and of `found`.
    """
    pairs = [np.empty((2, 0), int)]
    for start in range(0, len(truth) if len(found) else 0, _BLOCK_ROWS):
        block = truth[start : start + _BLOCK_ROWS]
        rows, columns = np.nonzero(
            at_one_place(block.boxes.astype(float), found.boxes.astype(float))
        )
        pairs.append(
            np.array([rows + start, columns])[:, block.labels[rows] == found.labels[columns]]
        )
    rows, columns = np.hstack(pairs)
    if max(np.bincount(rows).max(initial=0), np.bincount(columns).max(initial=0)) > 1:
        indices = rows.astype(np.int32), columns.astype(np.int32)
        graph = scipy.sparse.csr_array((np.ones(len(rows)), indices), (len(truth), len(found)))
        partners = scipy.sparse.csgraph.maximum_bipartite_matching(graph, "column")
        rows, columns = np.flatnonzero(partners >= 0), partners[partners >= 0]
    return (
        np.bincount(rows, minlength=len(truth)) > 0,
        np.bincount(columns, minlength=len(found)) > 0,
    )


def best_overlaps(truth: Regions, found: Regions) -> Array:
    """Return each true box's largest IoU with a found region of any brand."""
    return _in_blocks(
        lambda rows: box_overlaps(truth.boxes[rows], found.boxes).max(axis=1, initial=0), len(truth)
    )


def weighted_hits(regions: Regions, others: Regions) -> Array:
    """Return each region's IoU with the nearest of `others`, or 0 where their brands differ.

    These are the terms of eq. 4 and 5 of Aoki et al., with nearness taken between centres.
    """
    if not (len(regions) and len(others)):
        return np.zeros(len(regions))
    (x, y), (other_x, other_y) = (
        (side.boxes[:, :2] + side.boxes[:, 2:]).T for side in (regions, others)
    )

    def compute(rows: slice) -> Array:
        nearest = ((x[rows, None] - other_x) ** 2 + (y[rows, None] - other_y) ** 2).argmin(axis=1)
        overlaps = box_overlaps(regions.boxes[rows], others.boxes[nearest]).diagonal()
        return overlaps * (regions.labels[rows] == others.labels[nearest])

    return _in_blocks(compute, len(regions))


def _in_blocks(compute: Callable[[slice], Array], count: int) -> Array:
    starts = range(0, max(count, 1), _BLOCK_ROWS)
    return np.concatenate([compute(slice(start, start + _BLOCK_ROWS)) for start in starts])
