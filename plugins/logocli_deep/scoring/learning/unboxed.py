"""Finding the clear logos that the labels leave out."""

from collections.abc import Iterable

import numpy as np

from logocli import BACKGROUND, Floats, Labels, Samples, box_areas, box_intersections
from logocli_deep.scoring.learning.views import View

_SURE_ODDS = 1.0
_SURE_MATCH = 0.7
_ALIKE, _CLEAR_LOGO = 0.7, 0.5


def unboxed_logos(samples: Samples, views: Iterable[View], descriptors: Floats) -> Labels:
    """Return `Classifier.find_unboxed`. `descriptors` are the samples' unit vectors."""
    brands = np.array(samples.brands)
    labels = np.full(len(samples.labels), BACKGROUND, brands.dtype)
    true = np.flatnonzero(~samples.proposed)
    for rows, seen, truth in views:
        cosines = descriptors[rows] @ descriptors[true].T
        nearest = samples.labels[true[cosines.argmax(axis=1)]]
        is_alike = (cosines.max(axis=1) > _ALIKE) & (seen.objectness > _CLEAR_LOGO)
        is_clear = (seen.earlier.of(brands) > _SURE_ODDS) | (seen.matched(brands) > _SURE_MATCH)
        is_clear |= is_alike[:, None] & (nearest[:, None] == brands)
        # What touches a label is part of that logo, whose extent the label is there to teach.
        boxes = seen.regions.boxes
        smaller = np.minimum(box_areas(boxes)[:, None], box_areas(truth.boxes))
        is_apart = (box_intersections(boxes, truth.boxes) < 0.1 * smaller).all(axis=1)
        for row in np.flatnonzero(is_apart & is_clear.any(axis=1)):
            labels[rows[seen.together[row] & is_apart]] = brands[is_clear[row].argmax()]
    return labels
