"""Choosing one box for each logo, and describing how it stands among the picture's others."""

from typing import NamedTuple

import numpy as np
import scipy

from logocli import (
    UNKNOWN,
    Array,
    Regions,
    box_areas,
    box_intersections,
    box_overlaps,
    box_sides,
    nms,
    vote_boxes,
)
from logocli_deep.scoring.table import Table, best_of

_MIN_LOGIT = -9.0
_VOTER_IOU = 0.55
_NEIGHBOUR_GAP = 0.4  # As a share of a box's shorter side.
_MIN_COSINE = 0.7
_RIVAL_SHARES = 0.3, 0.85  # Of the smaller box: where another brand begins to compete, and fully.


class Selection(NamedTuple):
    """The `rows` of a table that were kept, their voted boxes, and the scorer's `columns`."""

    rows: Array
    logos: Regions
    columns: dict[str, Array]


def select(table: Table, logits: Array, framings: Array) -> Selection:
    """Keep each brand's best row at each place, by the matcher's and the localiser's logits."""
    pairs, same_brand, together = table.pairs, table.same_brand, table.together
    probabilities = scipy.special.expit(logits)
    merits = probabilities * scipy.special.expit(framings) * (logits > _MIN_LOGIT)
    order = np.argsort(-merits, kind="stable")[: np.count_nonzero(merits)]
    suppresses = (same_brand & together)[np.ix_(order, order)]
    rows = order[nms(pairs.boxes[order], suppresses.__getitem__)]
    same_brand, at_place = same_brand[rows], together[rows]
    boxes = vote_boxes(
        pairs.boxes[rows], pairs.boxes, same_brand * at_place * merits**2, _VOTER_IOU
    )
    logos = Regions(boxes, logits[rows], pairs.labels[rows], pairs[rows].data)

    is_rival = ~same_brand[:, rows] & (logos.labels != UNKNOWN)
    areas = box_areas(logos.outlines)
    shares = box_intersections(logos.outlines, logos.outlines) / np.minimum(areas[:, None], areas)
    rival = best_of(logos.scores, is_rival * np.interp(shares, _RIVAL_SHARES, (0, 1)), _MIN_LOGIT)
    elsewhere = same_brand & ~at_place
    cosines = table.cosines[np.ix_(table.sources[rows], table.sources)]
    is_better = np.tril(same_brand[:, rows], -1)
    margins = _NEIGHBOUR_GAP * box_sides(boxes).min(axis=1, keepdims=True) * [-1, -1, 1, 1]
    is_beside = box_overlaps(boxes + margins, boxes + margins) > 0
    # A row that holds both this box and a better one suggests that they are parts of one logo.
    holds_both = same_brand & at_place & (is_better @ at_place)
    columns = {name: values[rows] for name, values in table.columns.items()} | {
        "matcher": logits[rows],
        "place_matcher": best_of(logits, same_brand & at_place, _MIN_LOGIT),
        "localiser": framings[rows],
        "rival": np.logaddexp(0, rival + 1),
        "behind_rival": np.clip(rival - logos.scores, -3, 6),
        "elsewhere": best_of(probabilities, elsewhere),
        "twin": best_of(probabilities, elsewhere * np.maximum(cosines - _MIN_COSINE, 0)),
        "beside_better": best_of(probabilities[rows], is_better & is_beside),
        "fragment": best_of(probabilities, holds_both),
    }
    return Selection(rows, logos, columns)
