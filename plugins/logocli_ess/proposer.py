"""The `ess` proposer. Its compiled parts are imported on first use."""

from functools import cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np

from logocli import Array, Photo, Proposer, Regions, State, TrainingSet
from logocli_ess.options import EssOptions
from logocli_ess.pyramid import cell_count, patch_count

if TYPE_CHECKING:
    from logocli_ess.grids import Grid
    from logocli_ess.scorer import Codes, Scorer

# Larger boxes are left to a coarser grid: a wide, weakly positive texture can outscore any logo.
_MAX_PATCHES = 32**2


class Ess(Proposer):
    """The best rectangles of each brand's score map, by efficient subwindow search."""

    name = "ess"
    cache_version = 1
    options_type = EssOptions
    options: EssOptions

    def __init__(self, options: EssOptions | None = None) -> None:
        super().__init__(options)
        self._state: State = {}

    def fit(self, data: TrainingSet) -> None:
        from logocli_ess.map_training import train_scorer

        scorer = train_scorer(data, self.options)
        layers = scorer.words.layers if scorer.words else []
        self._state = {
            "brands": np.array(data.brands),
            "weights": scorer.weights,
            "tolls": scorer.patch_biases,
            "biases": scorer.biases,
            **{f"layer{depth}": layer.astype(np.float16) for depth, layer in enumerate(layers)},
        }
        vars(self).pop("scorer", None)

    def state(self) -> State:
        return self._state

    def restore(self, state: State) -> None:
        # The compiled search does not check its indices.
        if state["weights"].shape[1] != cell_count(self.options.levels):
            raise ValueError("its score maps do not fit its pyramid")
        self._state = state

    @cached_property
    def scorer(self) -> "Scorer":
        from logocli_ess.scorer import Scorer
        from logocli_ess.words import Words

        state = self._state
        layers = [state[key].astype(np.float32) for key in sorted(state) if key.startswith("layer")]
        words = Words(layers) if layers else None
        return Scorer(words, state["weights"], state["tolls"], state["biases"])

    def propose(self, photo: Photo) -> Regions:
        grids, encoded = self.encode(photo)
        hits = [
            hit
            for hit in self.scorer.search(encoded, self.options)
            if hit.grid == len(grids) - 1 or patch_count(hit.box) <= _MAX_PATCHES
        ]
        return Regions(
            [grids[hit.grid].to_pixels(np.array(hit.box)) for hit in hits],
            [hit.score for hit in hits],
            self._state["brands"][[hit.brand for hit in hits]],
        ).clipped(photo.width, photo.height)

    def score_maps(self, photo: Photo) -> dict[str, Array]:
        """Return, for each brand, the most that each patch can add to a box at any scale."""
        from logocli_ess.bounds import upper_bound_map

        _, encoded = self.encode(photo)
        size = encoded[0].shape[::-1]
        best = np.full((len(self.scorer.biases), *encoded[0].shape), -np.inf, np.float32)
        for codes in encoded:
            for brand_best, maps in zip(best, self.scorer.maps(codes), strict=True):
                scores = upper_bound_map(maps, self.options.levels)
                np.maximum(brand_best, cv2.resize(scores, size), out=brand_best)
        return dict(zip(self._state["brands"].tolist(), best, strict=True))

    def encode(self, photo: Photo) -> tuple[list["Grid"], list["Codes"]]:
        """Return the photo's grid of patches at each scale, and each grid's encoded patches."""
        from logocli_ess.grids import photo_grids
        from logocli_ess.scorer import encode

        def compute() -> tuple[list["Grid"], list["Codes"]]:
            grids = list(photo_grids(photo, self.options))
            return grids, [encode(grid, self.scorer.words) for grid in grids]

        return photo.shared(self, compute)
