"""The `small-cnn` feature of Aoki et al. (section 3.2). torch is imported on first use."""

from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np

from logocli import Feature, Floats, Options, Parts, Photo, Regions, State, TrainingSet, option
from logocli_baselines.crops import crop_boxes, training_crops

_MAX_VIEWS = 4000


class SmallCnnOptions(Options):
    steps: int = option(400, "Batches of 64 crops to learn from.", ge=10)


class SmallCnn(Feature):
    """400 values from a small network that is trained on 50x50 crops. Needs the extra 'cnn'."""

    name = "small-cnn"
    cache_version = 1
    options_type = SmallCnnOptions
    options: SmallCnnOptions

    def __init__(self, options: SmallCnnOptions | None = None) -> None:
        super().__init__(options)
        self._weights: State = {}

    def objection(self, parts: Parts) -> str | None:
        return None if find_spec("torch") else "it needs torch. Install logocli's 'cnn' extra."

    def fit(self, data: TrainingSet) -> None:
        from logocli_baselines.network import train_network

        views = [*data.examples, *data.scenes]
        chosen = np.sort(np.random.default_rng(data.seed).permutation(len(views))[:_MAX_VIEWS])
        seeded_views = [(data.seed + int(index), views[index]) for index in chosen]
        crops, labels = zip(*data.map(training_crops, seeded_views, "Cutting crops"), strict=True)
        classes = np.unique(np.concatenate(labels), return_inverse=True)[1]
        self._weights = train_network(np.concatenate(crops), classes, self.options.steps, data.seed)
        vars(self).pop("_network", None)

    def state(self) -> State:
        return self._weights

    def restore(self, state: State) -> None:
        self._weights = state

    def describe(self, photo: Photo, regions: Regions) -> Floats:
        from logocli_baselines.network import run_network

        return run_network(self._network, crop_boxes(photo, regions.boxes))

    @cached_property
    def _network(self) -> Any:
        from logocli_baselines.network import load_network

        return load_network(self._weights)
