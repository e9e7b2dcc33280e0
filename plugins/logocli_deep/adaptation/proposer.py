"""The proposer whose last layers are fitted to a user's boxes."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Self

import numpy as np
import scipy

from logocli import Example, Photo, Proposer, Regions, State, TrainingSet
from logocli_deep import bundle
from logocli_deep.adaptation.adapter import Adapter
from logocli_deep.adaptation.cells import Cells, mosaics, sample_cells
from logocli_deep.backbones import networks
from logocli_deep.backbones.weights import DINO
from logocli_deep.columns import BRAND_PROBABILITY
from logocli_deep.detector import head, tiles
from logocli_deep.detector.windows import Scanner, limit_factor, longer_sides, nms_with_voting
from logocli_deep.options import AdaptedOptions
from logocli_deep.record import isin_brands, substate

_MAX_PHOTOS, _MAX_AUGMENTATIONS, _MAX_MOSAICS = 160, 40, 140
_MAX_MEGAPIXELS = 60
_CONFIDENT = 0.5  # Regions below this score are kept only up to the minimum.
_MIN_REGIONS, _MAX_REGIONS = 3, 60
_MIN_BRAND_PROBABILITY = 0.1


class AdaptedProposer(Proposer):
    """Finds the logos that it was trained on, and frames them as their labels do."""

    name = "adapted"
    cache_version = 1
    gives_probabilities = True
    learns_on = True
    options_type = AdaptedOptions
    options: AdaptedOptions

    def __init__(self, options: AdaptedOptions | None = None) -> None:
        super().__init__(options)
        self.restore({})

    def prepare(self) -> None:
        if self._adapters:
            networks.prepare_image_encoder(DINO, "tokens", self.options.int8)

    def fingerprint(self) -> str:
        return networks.fingerprint(DINO, self.options.int8)

    def state(self) -> State:
        state = {
            key: array
            for number, adapter in enumerate(self._adapters)
            for key, array in adapter.state(f"adapter{number}").items()
        }
        return state | {f"head.{key}": array for key, array in self._head.items()} if state else {}

    def restore(self, state: State) -> None:
        self._head = substate(state, "head")
        self._adapters = Adapter.numbered(state, "adapter")
        self._adapters_without_fold: dict[int, list[Adapter]] = {}

    def fit(self, data: TrainingSet) -> None:
        if not self.options.steps:
            return
        networks.prepare_image_encoder(DINO, "tokens", self.options.int8)
        self._head = self._head or bundle.parts().proposer.state()
        pictures = list(enumerate(_pictures(data, np.random.default_rng(data.seed))))
        sample = partial(sample_cells, self.options, self._head, data.brands, data.seed)
        cells = Cells.merge(list(data.map(sample, pictures, "Looking at the labels")))
        folds = set(cells.folds[cells.centerness > 0].tolist())
        left_out = [None, *(sorted(folds) if len(folds) > 1 else [])] if folds else []
        fit = partial(Adapter.fit, cells, data.brands, self._head, self.options.steps, data.seed)
        fitted = dict(zip(left_out, data.map(fit, left_out, "Fitting the proposer"), strict=True))
        added = {fold: [adapter] for fold, adapter in fitted.items()}
        self._adapters_without_fold = {fold: self._adapters + added.get(fold, []) for fold in folds}
        self._adapters = self._adapters + added.get(None, [])

    def without_fold(self, fold: int) -> Self:
        other = type(self)(self.options)
        other._head = self._head
        other._adapters = self._adapters_without_fold.get(fold, self._adapters)
        return other

    def remove_brands(self, names: Sequence[str]) -> None:
        self._adapters = [
            adapter for adapter in self._adapters if not isin_brands(adapter.brands, names).all()
        ]

    def propose(self, photo: Photo) -> Regions:
        if not self._adapters:
            return Regions.empty()
        levels = self._scanner.levels(photo)
        longest = float(self._head["longest_logo"])
        found = Regions.merge(self._search(photo, *levels))
        if (longer_sides(found, photo, levels[0]) > 0.5 * longest).any():
            large = Regions.merge(self._search(photo, tiles.overview(levels[0], longest)))
            found = Regions.merge(
                [found, large[longer_sides(large, photo, levels[0]) > 0.5 * longest]]
            )
        factor = limit_factor(levels)
        found = nms_with_voting(
            found.clipped(photo.width, photo.height), round(_MAX_REGIONS * factor)
        )
        return found[
            (found.scores >= _CONFIDENT) | (np.arange(len(found)) < _MIN_REGIONS * factor**2)
        ]

    def _search(self, photo: Photo, *levels: tiles.Level) -> Iterator[Regions]:
        for window in self._scanner.windows(photo, *levels):
            for adapter in self._adapters:
                maps = adapter.maps(window.outputs)
                boxes, scores = head.decode(maps[:5], self.options.min_score)
                is_decoded = scipy.special.expit(maps[0]) >= self.options.min_score
                probabilities = scipy.special.softmax(maps[5:, is_decoded].T, axis=1)[:, :-1]
                labels = adapter.brands[probabilities.argmax(axis=1)]
                cells = Regions(
                    boxes, scores, labels, {BRAND_PROBABILITY: probabilities.max(axis=1)}
                )
                yield window.to_photo(cells[probabilities.sum(axis=1) >= _MIN_BRAND_PROBABILITY])

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(head.Head(self._head), DINO, self.options)


def _pictures(data: TrainingSet, rng: np.random.Generator) -> Iterator[tuple[Example, bool]]:
    """Yield a bounded random sample of the pictures, and whether each is a mosaic."""
    packed = list(mosaics(data.closeups, rng))
    for examples, limit in (
        (data.examples, _MAX_PHOTOS),
        (data.scenes, _MAX_AUGMENTATIONS),
        (packed, _MAX_MOSAICS),
    ):
        shuffled = [examples[index] for index in rng.permutation(len(examples))[:limit]]
        megapixels = np.cumsum(
            [min(example.width * example.height / 1e6, 2.5) for example in shuffled]
        )
        yield from (
            (example, examples is packed)
            for example in shuffled[: int(np.sum(megapixels <= _MAX_MEGAPIXELS))]
        )
