"""The training samples, picture by picture, as a run will meet them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from logocli import Array, Features, Labels, Regions, Samples, at_one_place
from logocli_deep.scoring.observations import Observations


class View(NamedTuple):
    """One picture: the `rows` of its proposed regions among the samples, and its true boxes."""

    rows: Array
    seen: Observations
    truth: Regions

    def shows(self, brands: Labels) -> Array:
        """Return (regions, brands): whether a true box of the brand is at the region's place."""
        placed = at_one_place(self.seen.regions.boxes, self.truth.boxes)
        return placed @ (self.truth.labels[:, None] == brands)


def searched_views(
    samples: Samples, observe: Callable[[Features, Regions], Observations]
) -> Iterator[View]:
    order = np.argsort(samples.views, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(samples.views[order])) + 1):
        rows, true = own[samples.proposed[own]], own[~samples.proposed[own]]
        if len(rows):
            truth = Regions(samples.targets[true], labels=samples.labels[true])
            yield View(rows, observe(samples.features.rows(rows), samples.regions[rows]), truth)
