"""The training samples, picture by picture, as a run will meet them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logocli import Array, Features, Regions, Samples


class View(NamedTuple):
    """One picture: its proposed regions, their `rows` among the samples, and its true boxes."""

    rows: Array
    regions: Regions
    features: Features
    truth: Regions


def searched_views(samples: Samples) -> Iterator[View]:
    order = np.argsort(samples.views, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(samples.views[order])) + 1):
        rows, true = group[samples.proposed[group]], group[~samples.proposed[group]]
        if len(rows):
            truth = Regions(samples.targets[true], labels=samples.labels[true])
            yield View(rows, samples.regions[rows], samples.features.rows(rows), truth)
