"""What the matcher, the localiser and the scorer should say, given a picture's true boxes."""

import numpy as np
import scipy

from logocli import Array, Regions, at_one_place, box_overlaps, brand_key

_LOOSE_DETECTION = 0.92  # The target of a box that is at a logo's place, but under an IoU of 0.5.


def matcher_targets(pairs: Regions, truth: Regions) -> Array:
    """Return (rows,): whether a true box of the row's brand is at its place."""
    return np.any(_is_placed(pairs, truth), axis=1)


def localiser_targets(pairs: Regions, truth: Regions) -> Array:
    """Return (rows,) from 0 to 1. Labels are too loose for a sharp verdict at an IoU of 0.5."""
    upright = box_overlaps(pairs.boxes, truth.boxes)
    overlaps = np.where(truth.is_turned, box_overlaps(pairs.outlines, truth.outlines), upright)
    return (np.interp(overlaps, (0.3, 0.75), (0, 1)) * _is_placed(pairs, truth)).max(
        axis=1, initial=0
    )


def scorer_targets(logos: Regions, truth: Regions) -> Array:
    """Return (logos,): above 0 for those that are paired, one to one, with a true box."""
    overlaps = box_overlaps(logos.boxes, truth.boxes)
    is_placed = _is_placed(logos, truth)
    merits = is_placed * (1 + scipy.special.expit(logos.scores[:, None]))
    rows, columns = scipy.optimize.linear_sum_assignment(merits, maximize=True)
    targets = np.zeros(len(logos))
    targets[rows] = (is_placed * np.where(overlaps >= 0.5, 1, _LOOSE_DETECTION))[rows, columns]
    return targets


def _is_placed(first: Regions, second: Regions) -> Array:
    """Return (N, M): whether two regions have one place and one brand."""
    rows, columns = (
        np.array(list(map(brand_key, regions.labels.tolist())), np.str_)
        for regions in (first, second)
    )
    return at_one_place(first.outlines, second.outlines) & (rows[:, None] == columns)
