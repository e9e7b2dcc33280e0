"""A classifier: what it learns goes through `state` and `restore`, to workers and model files."""

import numpy as np
from scipy.spatial.distance import cdist

import logocli


class NeighbourOptions(logocli.Options):
    count: int = logocli.option(3, "The nearest examples to average.", tunable=True, ge=1)
    background: int = logocli.option(2000, "The most background examples to keep.", ge=1)


class Neighbours(logocli.Classifier):
    """The brand with the nearest examples, scored by how much farther the background's are."""

    name = "neighbours"
    options_type = NeighbourOptions
    options: NeighbourOptions

    def __init__(self, options: NeighbourOptions | None = None) -> None:
        super().__init__(options)
        self._learned: logocli.State = {}

    def fit(self, samples: logocli.Samples) -> None:
        is_logo = samples.labels != logocli.BACKGROUND
        logos, background = np.flatnonzero(is_logo), np.flatnonzero(~is_logo)
        # Background that looks like a logo is the only kind that is ever among the nearest.
        some_logos = samples.features[logos[:: 1 + len(logos) // 500]]
        nearness = cdist(samples.features[background], some_logos).min(axis=1)
        kept = np.concatenate([logos, background[np.argsort(nearness)[: self.options.background]]])
        self._learned = {"rows": samples.features[kept], "labels": samples.labels[kept]}

    def classify(self, features: logocli.Floats, regions: logocli.Regions) -> logocli.Regions:
        distances, labels = cdist(features, self._learned["rows"]), self._learned["labels"]

        def log_distance(label: str) -> logocli.Array:
            nearest = np.sort(distances[:, labels == label], axis=1)[:, : self.options.count]
            return np.log(nearest.mean(axis=1) + 1e-6)

        brands = sorted(set(labels.tolist()) - {logocli.BACKGROUND})
        to_brands = np.column_stack([log_distance(brand) for brand in brands])
        return regions.named(log_distance(logocli.BACKGROUND)[:, None] - to_brands, brands)

    def state(self) -> logocli.State:
        return self._learned

    def restore(self, state: logocli.State) -> None:
        self._learned = state
