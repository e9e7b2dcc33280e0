"""Finding the clear logos that the labels leave out."""

from collections.abc import Callable

import numpy as np

from logocli import (
    BACKGROUND,
    Features,
    Floats,
    Labels,
    Regions,
    Samples,
    at_one_place,
    box_areas,
    box_intersections,
    brand_key,
)
from logocli_deep.scoring.learning.views import searched_views
from logocli_deep.scoring.region_columns import objectness

_MIN_LOGIT = 0.5
_MIN_COSINE, _MIN_OBJECTNESS = 0.85, 0.5


def unboxed_logos(
    samples: Samples, classify: Callable[[Features, Regions], Regions], descriptors: Floats
) -> Labels:
    """Return `Classifier.find_unboxed`. `descriptors` are the samples' unit vectors."""
    spellings = {brand_key(brand): brand for brand in samples.brands}
    labels = np.full(len(samples.labels), BACKGROUND, np.array(samples.brands).dtype)
    true = np.flatnonzero(~samples.proposed)
    for rows, regions, features, truth in searched_views(samples):
        cosines = descriptors[rows] @ descriptors[true].T
        nearest = Regions(regions.boxes, labels=samples.labels[true[cosines.argmax(axis=1)]])
        is_alike = (cosines.max(axis=1) > _MIN_COSINE) & (objectness(regions) > _MIN_OBJECTNESS)
        named = classify(features, regions)
        clear = Regions.merge([nearest[is_alike], named[named.scores > _MIN_LOGIT]])
        clear = clear[_are_apart(clear, truth)]
        at_place = at_one_place(clear.boxes, regions.boxes) & _are_apart(regions, truth)
        for label, is_there in zip(clear.labels.tolist(), at_place, strict=True):
            if brand := spellings.get(brand_key(label)):
                labels[rows[is_there]] = brand
    return labels


def _are_apart(regions: Regions, truth: Regions) -> np.ndarray:
    """What touches a label is part of that logo, whose extent the label is there to teach."""
    smaller = np.minimum(box_areas(regions.boxes)[:, None], box_areas(truth.boxes))
    return np.all(box_intersections(regions.boxes, truth.boxes) < 0.1 * smaller, axis=1)
