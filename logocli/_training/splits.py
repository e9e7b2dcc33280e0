"""Dividing photos into folds, with all copies of one photo in one fold."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import radius_neighbors_graph

from logocli._base.arrays import Array
from logocli._base.example import Example
from logocli._plugins.training_data import Mapper

_THUMBNAIL = 16
# Saving again or resizing moves a thumbnail's values by 1 or 2; another shot, by 10 or more.
_COPY_DISTANCE = 4.0


def group_copies(examples: Sequence[Example], mapper: Mapper) -> Array:
    """Return a number for each photo, shared by those that look like copies of one picture."""
    thumbnails = np.array(list(mapper(_thumbnail, examples, "Reading photos")), np.float32)
    radius = _COPY_DISTANCE * np.sqrt(thumbnails.shape[1])
    return connected_components(radius_neighbors_graph(thumbnails, radius), directed=False)[1]


def assign_folds(
    examples: Sequence[Example], groups: Array, folds: int, rng: np.random.Generator
) -> Array:
    """Return each photo's fold. Groups are dealt brand by brand, so each fold gets its share."""
    brand_of: dict[int, str] = {}
    for example, group in zip(examples, groups.tolist(), strict=True):
        counts = Counter(example.truth.labels.tolist())
        brand_of[group] = brand_of.get(group) or max(counts, key=counts.__getitem__, default="")
    dealt = sorted(rng.permutation(list(brand_of)).tolist(), key=brand_of.__getitem__)
    fold_of = {group: turn % folds for turn, group in enumerate(dealt)}
    return np.array([fold_of[group] for group in groups.tolist()])


def _thumbnail(example: Example) -> Array:
    return example.load().resized(_THUMBNAIL, _THUMBNAIL).ravel()
