"""The proposer whose last layers are fitted to a user's boxes."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Self

import numpy as np
import scipy

from logocli import Example, Photo, Proposer, Regions, State, TrainingSet
from logocli_deep import bundle
from logocli_deep.adaptation.adapter import Adapter
from logocli_deep.adaptation.cells import Cells, Collector, mosaics
from logocli_deep.backbones import networks
from logocli_deep.backbones.weights import DINO
from logocli_deep.columns import BRAND_PROBABILITY
from logocli_deep.detector import head, tiles
from logocli_deep.detector.windows import VOTER, Scanner, allowance, lengths, voted
from logocli_deep.options import AdaptedOptions
from logocli_deep.record import among, under

_MOST_PHOTOS, _MOST_SCENES, _MOST_MOSAICS = 160, 40, 140
_MOST_MEGAPIXELS = 60
_LIKELY, _DOUBTFUL, _MOST = 0.5, 3, 60
_LEAST_SHARE = 0.1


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
            networks.prepare_picture_tower(DINO, "tokens", self.options.int8)

    def fingerprint(self) -> str:
        return networks.fingerprint(DINO, self.options.int8)

    def state(self) -> State:
        adapters = (own.state(f"adapter{number}") for number, own in enumerate(self._adapters))
        state = {key: array for own in adapters for key, array in own.items()}
        return state and state | {f"head.{key}": array for key, array in self._head.items()}

    def restore(self, state: State) -> None:
        self._head, self._adapters = under(state, "head"), Adapter.numbered(state, "adapter")
        self._unseen: dict[int, list[Adapter]] = {}

    def fit(self, data: TrainingSet) -> None:
        if not self.options.steps:
            return
        networks.prepare_picture_tower(DINO, "tokens", self.options.int8)
        self._head = self._head or bundle.head()
        pictures = list(enumerate(_pictures(data, np.random.default_rng(data.seed))))
        collect = partial(_collect, self.options, self._head, data.brands, data.seed)
        cells = Cells.merge(list(data.map(collect, pictures, "Looking at the labels")))
        labelled = set(cells.folds[cells.nearness > 0].tolist())
        left_out = [None, *(sorted(labelled) if len(labelled) > 1 else [])] if labelled else []
        fit = partial(_fit, cells, data.brands, self._head, self.options.steps, data.seed)
        fitted = dict(zip(left_out, data.map(fit, left_out, "Fitting the proposer"), strict=True))
        added = {fold: [adapter] for fold, adapter in fitted.items()}
        self._unseen = {fold: self._adapters + added.get(fold, []) for fold in labelled}
        self._adapters = self._adapters + added.get(None, [])

    def without_fold(self, fold: int) -> Self:
        other = type(self)(self.options)
        other._head, other._adapters = self._head, self._unseen.get(fold, self._adapters)
        return other

    def remove_brands(self, names: Sequence[str]) -> None:
        self._adapters = [own for own in self._adapters if not among(own.brands, names).all()]

    def propose(self, photo: Photo) -> Regions:
        if not self._adapters:
            return Regions.empty()
        levels, longest = self._scanner.levels(photo), float(self._head["longest_logo"])
        found = Regions.merge(self._search(photo, *levels))
        if (lengths(found, photo, levels[0]) > 0.5 * longest).any():
            large = Regions.merge(self._search(photo, tiles.overview(levels[0], longest)))
            found = Regions.merge([found, large[lengths(large, photo, levels[0]) > 0.5 * longest]])
        more = allowance(levels)
        found = voted(found.clipped(photo.width, photo.height), round(_MOST * more), VOTER)
        return found[(found.scores >= _LIKELY) | (np.arange(len(found)) < _DOUBTFUL * more**2)]

    def _search(self, photo: Photo, *levels: tiles.Level) -> Iterator[Regions]:
        for window in self._scanner.windows(photo, *levels):
            for adapter in self._adapters:
                maps = adapter.maps(window.outputs)
                boxes, scores = head.decode(maps[:5], self.options.min_score)
                likely = scipy.special.expit(maps[0]) >= self.options.min_score
                shares = scipy.special.softmax(maps[5:, likely].T, axis=1)[:, :-1]
                labels, best = adapter.brands[shares.argmax(axis=1)], shares.max(axis=1)
                cells = Regions(boxes, scores, labels, {BRAND_PROBABILITY: best})
                yield window.to_photo(cells[shares.sum(axis=1) >= _LEAST_SHARE])

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(head.Head(self._head), DINO, self.options)


def _pictures(data: TrainingSet, rng: np.random.Generator) -> Iterator[tuple[Example, bool]]:
    """Yield as many pictures as there is time for, and whether each is a mosaic."""
    packed = list(mosaics(data.closeups, rng))
    for own, most in (
        (data.examples, _MOST_PHOTOS),
        (data.scenes, _MOST_SCENES),
        (packed, _MOST_MOSAICS),
    ):
        shuffled = [own[index] for index in rng.permutation(len(own))[:most]]
        megapixels = np.cumsum([min(x.width * x.height / 1e6, 2.5) for x in shuffled])
        yield from (
            (x, own is packed) for x in shuffled[: int(np.sum(megapixels <= _MOST_MEGAPIXELS))]
        )


def _collect(
    options: AdaptedOptions,
    arrays: State,
    brands: Sequence[str],
    seed: int,
    picture: tuple[int, tuple[Example, bool]],
) -> Cells:
    number, (example, is_mosaic) = picture
    scanner, longest = Scanner(head.Head(arrays), DINO, options), float(arrays["longest_logo"])
    collector = Collector(scanner, arrays["tokens.mean"], arrays["tokens.spread"], longest, brands)
    return collector(example, np.random.default_rng([seed, number]), is_mosaic)


def _fit(
    cells: Cells, brands: Sequence[str], arrays: State, steps: int, seed: int, left_out: int | None
) -> Adapter:
    rows = np.flatnonzero(cells.folds != left_out)
    steps = steps if left_out is None else steps * 2 // 3 + 1
    return Adapter.fit(cells, rows, np.array(brands), arrays, steps, seed)
