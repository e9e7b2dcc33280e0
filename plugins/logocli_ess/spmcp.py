"""The `spmcp` feature (Feng et al., section 4.1). Its compiled parts are imported on first use."""

from functools import partial
from typing import Literal

import numpy as np

from logocli import (
    Example,
    Feature,
    Floats,
    Options,
    Photo,
    Pixels,
    Regions,
    State,
    TrainingSet,
    option,
)

_VOCABULARY_VIEWS = 400
_CHUNK = 64


class SpmcpOptions(Options):
    levels: int = option(2, "Levels of the pyramid over a region; 1 for none.", ge=1, le=4)
    colour: bool = option(True, "Join each patch's 38 colour values to its 128 of SIFT.")
    encoding: Literal["vlad", "raw"] = option(
        "vlad", "Pool each patch's offset from its visual word, or its raw values as in the paper."
    )
    words: int = option(24, "Visual words, for vlad.", ge=1, le=256)
    components: int = option(40, "Principal components of a patch, for vlad.", ge=2, le=128)


class Spmcp(Feature):
    """Dense SIFT and colour proportions, pooled over a spatial pyramid."""

    name = "spmcp"
    options_type = SpmcpOptions
    options: SpmcpOptions

    def __init__(self, options: SpmcpOptions | None = None) -> None:
        super().__init__(options)
        self._vocabulary: State = {}

    def fit(self, data: TrainingSet) -> None:
        from logocli_ess.region_codes import learn_vocabulary

        options = self.options
        if options.encoding == "vlad":
            views = data.closeups or [example for example in data.examples if len(example.truth)]
            views = views[:: -(-len(views) // _VOCABULARY_VIEWS)]
            samples = list(data.map(partial(_logo_patches, options.colour), views, "Reading logos"))
            self._vocabulary = learn_vocabulary(
                samples, options.words, options.components, data.seed
            )

    def state(self) -> State:
        return self._vocabulary

    def restore(self, state: State) -> None:
        self._vocabulary = state

    def describe(self, photo: Photo, regions: Regions) -> Floats:
        from logocli_ess.region_codes import pool_residuals, pool_values, region_patches

        levels, rows = self.options.levels, []
        for start in range(0, len(regions), _CHUNK):
            boxes = regions.boxes[start : start + _CHUNK]
            patches = region_patches(photo, boxes, self.options.colour)
            if self.options.encoding == "vlad":
                rows.append(pool_residuals(patches, levels, self._vocabulary))
            else:
                rows.append(pool_values(patches, levels))
        return np.concatenate(rows) / np.float32(levels**0.5)


def _logo_patches(colour: bool, view: Example) -> Pixels:
    from logocli_ess.region_codes import region_patches

    return region_patches(view.load(), view.truth.boxes[:1], colour)[0]
