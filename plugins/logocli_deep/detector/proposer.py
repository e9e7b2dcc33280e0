"""The proposer that finds logos of any brand, with the small network and the hybrid one."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property, partial

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from logocli import Array, Photo, Proposer, Regions, State, UsageError, nms
from logocli_deep import bundle
from logocli_deep.columns import IS_SYMBOL
from logocli_deep.detector.fusion import fuse
from logocli_deep.detector.network import decode
from logocli_deep.detector.windows import (
    Scanner,
    Window,
    make_scanners,
    rescored,
)
from logocli_deep.options import HeadOptions

_SYMBOL_WEIGHT = 0.85  # A whole logo ranks before the symbol or initial within it.
_TILE_WEIGHT = 0.85  # Tiles see less context, and are many.
_CENTRE_SCALE, _CENTRE_WEIGHT = 0.68, 0.5
_CONFIDENT = 0.4
_DUPLICATE_IOU = 0.5
_QUICK_REGIONS, _QUICK_MIN_SCORE = 60, 0.28


class LogoProposer(Proposer):
    """Finds logos of any brand, with a small trained network and DINOv2."""

    name = "deep"
    cache_version = 3
    state_version = 2
    gives_probabilities = True
    options_type = HeadOptions
    options: HeadOptions

    def prepare(self) -> None:
        for scanner in self._scanners:
            scanner.network.prepare()

    def state(self) -> State:
        # A model keeps its own copy: its thresholds hold for these weights only.
        return dict(self._arrays)

    def restore(self, state: State) -> None:
        self._arrays = state

    @classmethod
    def migrate(cls, state: State, version: int) -> State:
        # The heads of version 1 were never given an overview, and their scores assume none.
        return {**state, "longest_logo": np.array(np.inf, np.float32)}

    def fingerprint(self) -> str:
        return " ".join(scanner.network.fingerprint() for scanner in self._scanners)

    def propose(self, photo: Photo) -> Regions:
        factor = self._scanners[0].limit_factor(photo)
        limit = round(self.options.regions * factor)
        found = fuse(
            [each.find(photo, partial(self._decode, each), limit) for each in self._scanners], photo
        )
        centres = _centre_boxes(found)
        is_confident = np.r_[found.scores >= _CONFIDENT, np.zeros(len(centres), bool)]
        found = Regions.merge([found, centres])
        likely = np.flatnonzero(found.scores >= self.options.min_score)
        kept = likely[nms(found.outlines[likely], _DUPLICATE_IOU, limit)]
        # Each region costs a pass of the embedding, so the rest are kept only up to a quota.
        is_in_quota = np.arange(len(kept)) < round(self.options.doubtful * factor)
        return found[kept[is_confident[kept] | is_in_quota]].best_first()

    def propose_quickly(self, photo: Photo) -> Regions:
        """Run the small network alone. A model that has only a head borrows the bundled one."""
        scanner = self._scanners[0]
        if not scanner.network.is_cheap:
            scanner = _bundled_scanner(self.options)
        found = scanner.find(photo, partial(self._decode, scanner), _QUICK_REGIONS, quickly=True)
        return found[found.scores >= max(self.options.min_score, _QUICK_MIN_SCORE)]

    def score_maps(self, photo: Photo) -> Mapping[str, Array]:
        scanner = self._scanners[0]
        (whole,) = scanner.windows(photo, scanner.levels(photo)[0])
        return {"logo": whole.outputs.maps[0, 0] + 2}  # Positive from a score of 0.12.

    def _decode(self, scanner: Scanner, window: Window) -> Iterator[Regions]:
        tile_weight = _TILE_WEIGHT if window.inner_edges.any() else 1
        for is_symbol, maps in zip((False, True), window.outputs.maps, strict=True):
            weight = tile_weight * (_SYMBOL_WEIGHT if is_symbol else 1)
            cells = decode(maps, self.options.min_score / weight, scanner.network.cell)
            yield rescored(cells, cells.scores * weight).with_columns({IS_SYMBOL: is_symbol})

    @cached_property
    def _scanners(self) -> list[Scanner]:
        return make_scanners(self._arrays, self.options, self.options.backbone)

    @cached_property
    def _arrays(self) -> State:
        if not (file := self.options.head):
            return bundle.parts().proposer.state()
        try:
            arrays = load_file(file)
        except (OSError, SafetensorError) as error:
            raise UsageError(f"Cannot read the head {file}: {error}.") from error
        if "out.weight" not in arrays:
            raise UsageError(f"{file} is not a head. training/train_proposer.py writes one.")
        return arrays if "longest_logo" in arrays else self.migrate(arrays, 1)


@cache
def _bundled_scanner(options: HeadOptions) -> Scanner:
    return Scanner(bundle.parts().proposer.state(), options)


def _centre_boxes(regions: Regions) -> Regions:
    """Shrink each box about its centre: a network often boxes a logo with its tag or badge."""
    centres = np.tile(regions.boxes[:, :2] + regions.boxes[:, 2:], 2) / 2
    return Regions(
        centres + (regions.boxes - centres) * _CENTRE_SCALE, regions.scores * _CENTRE_WEIGHT
    )
