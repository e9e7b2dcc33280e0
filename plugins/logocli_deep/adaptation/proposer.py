"""The proposer whose last layers are fitted to a user's boxes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Self

import numpy as np
import scipy

from logocli import FOLDS, Example, Photo, Proposer, Regions, State, TrainingSet
from logocli_deep import bundle
from logocli_deep.adaptation.adapter import Adapter
from logocli_deep.adaptation.cells import Cells, mosaics, sample_cells
from logocli_deep.columns import BRAND_PROBABILITY
from logocli_deep.detector.fusion import fuse
from logocli_deep.detector.network import decode
from logocli_deep.detector.proposer import LogoProposer
from logocli_deep.detector.windows import (
    Scanner,
    Window,
    make_scanners,
)
from logocli_deep.options import AdaptedOptions, ViewOptions
from logocli_deep.record import isin_brands, substate

_MAX_PHOTOS, _MAX_AUGMENTATIONS, _MAX_MOSAICS = 160, 40, 140
_MAX_MEGAPIXELS = 60
_CONFIDENT = 0.5  # Regions below this score are kept only up to the minimum.
_MIN_REGIONS, _MAX_REGIONS = 3, 60
_MIN_BRAND_PROBABILITY = 0.1


class AdaptedProposer(Proposer):
    """Finds the logos that it was trained on, and frames them as their labels do."""

    name = "adapted"
    cache_version = 3
    gives_probabilities = True
    learns_on = True
    follows = tuple(f"{LogoProposer.name}.{option}" for option in ViewOptions.model_fields)
    options_type = AdaptedOptions
    options: AdaptedOptions

    def __init__(self, options: AdaptedOptions | None = None) -> None:
        super().__init__(options)
        self.restore({})

    def prepare(self) -> None:
        for scanner in self._scanners if self._adapters else ():
            scanner.network.prepare()

    def fingerprint(self) -> str:
        scanners = self._scanners if self._adapters else ()
        return " ".join(scanner.network.fingerprint() for scanner in scanners)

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
        self._head = self._head or bundle.parts().proposer.state()
        for scanner in self._scanners:
            scanner.network.prepare()
        pictures = list(enumerate(_pictures(data, np.random.default_rng(data.seed))))
        sample = partial(sample_cells, self._scanners, data.brands, data.seed)
        by_network = zip(*data.map(sample, pictures, "Looking at the labels"), strict=True)
        added = defaultdict[int | None, list[Adapter]](list)
        for scanner, cells in zip(self._scanners, map(Cells.merge, by_network), strict=True):
            folds = set(cells.folds[cells.centerness > 0].tolist())
            left_out = [None, *(sorted(folds) if len(folds) > 1 else [])] if folds else []
            steps = self.options.steps
            fit = partial(Adapter.fit, cells, data.brands, scanner.last_layer, steps, data.seed)
            fitted = dict(
                zip(left_out, data.map(fit, left_out, "Fitting the proposer"), strict=True)
            )
            for fold in None, *range(FOLDS):
                # A fold without any of the boxes taught it nothing.
                if adapter := fitted.get(fold if fold in folds else None):
                    added[fold].append(adapter)
        self._adapters_without_fold = {fold: self._adapters + added[fold] for fold in range(FOLDS)}
        self._adapters = self._adapters + added[None]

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
        factor = self._scanners[0].limit_factor(photo)
        limit = round(_MAX_REGIONS * factor)
        found = [
            scanner.find(photo, partial(self._decode, scanner), limit) for scanner in self._scanners
        ]
        fused = fuse(found, photo)[:limit]
        is_in_quota = np.arange(len(fused)) < _MIN_REGIONS * factor**2
        return fused[(fused.scores >= _CONFIDENT) | is_in_quota]

    def propose_quickly(self, photo: Photo) -> Regions:
        if not (self._adapters and (scanner := self._scanners[0]).network.is_cheap):
            return Regions.empty()
        found = scanner.find(photo, partial(self._decode, scanner), _MAX_REGIONS, quickly=True)
        return found[found.scores >= _CONFIDENT]

    def _decode(self, scanner: Scanner, window: Window) -> Iterator[Regions]:
        for adapter in (each for each in self._adapters if each.extends(scanner.last_layer)):
            maps = adapter.maps(window.outputs)
            turned = np.concatenate([maps[:5], window.outputs.maps[0, 5:]])
            found = decode(turned, self.options.min_score, scanner.network.cell)
            is_decoded = scipy.special.expit(maps[0]) >= self.options.min_score
            probabilities = scipy.special.softmax(maps[5:, is_decoded].T, axis=1)[:, :-1]
            labels = adapter.brands[probabilities.argmax(axis=1)]
            columns = {**found.data, BRAND_PROBABILITY: probabilities.max(axis=1)}
            cells = Regions(found.boxes, found.scores, labels, columns)
            yield cells[probabilities.sum(axis=1) >= _MIN_BRAND_PROBABILITY]

    @cached_property
    def _scanners(self) -> list[Scanner]:
        return make_scanners(self._head, self.options)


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
