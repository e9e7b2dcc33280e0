"""The proposer: a small head on a frozen DINOv2, which finds logos of any brand."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from logocli import Array, Photo, Proposer, Regions, State, UsageError, at_one_place
from logocli_deep import bundle
from logocli_deep.backbones import networks
from logocli_deep.detector import head, tiles
from logocli_deep.detector.windows import Scanner, limit_factor, longer_sides, nms_with_voting
from logocli_deep.options import HeadOptions

_SYMBOL_WEIGHT = 0.85  # A whole logo ranks before the symbol or initial within it.
_TILE_WEIGHT = 0.85  # Tiles see less context, and are many.
_CENTRE_SCALE, _CENTRE_WEIGHT = 0.68, 0.6
_CONFIDENT = 0.35
_OVERVIEW_RATIO = 0.45  # A box over this share of the head's longest logo may be part of one.


class HeadProposer(Proposer):
    """Finds logos of any brand, with a small trained head on a frozen DINOv2."""

    name = "deep"
    cache_version = 1
    state_version = 2
    gives_probabilities = True
    options_type = HeadOptions
    options: HeadOptions

    def prepare(self) -> None:
        networks.prepare_image_encoder(self.options.backbone, "tokens", self.options.int8)
        if len(self._arrays["tokens.mean"]) != 3 * networks.width(self.options.backbone):
            raise UsageError(
                f"The head was not trained on {self.options.backbone}. "
                f"Give one that was with --set {self.name}.head=FILE."
            )

    def state(self) -> State:
        # A model keeps its own copy: its thresholds hold for this head only.
        return dict(self._arrays)

    def restore(self, state: State) -> None:
        self._arrays = state

    @classmethod
    def migrate(cls, state: State, version: int) -> State:
        # The heads of version 1 were never given an overview, and their scores assume none.
        return {**state, "longest_logo": np.array(np.inf, np.float32)}

    def fingerprint(self) -> str:
        return networks.fingerprint(self.options.backbone, self.options.int8)

    def propose(self, photo: Photo) -> Regions:
        levels = self._scanner.levels(photo)
        factor = limit_factor(levels)
        limit = round(self.options.regions * factor)
        found = self._with_overview(Regions.merge(self._search(photo, *levels)), photo, levels[0])
        found = nms_with_voting(found.clipped(photo.width, photo.height), limit)
        found = Regions.merge(
            [found.with_columns({"likely": found.scores >= _CONFIDENT}), _centre_boxes(found)]
        )
        found = nms_with_voting(found[found.scores >= self.options.min_score], limit, vote_iou=0.99)
        # Each region costs a pass of the embedding, so low scores are kept only up to a quota.
        is_in_quota = np.arange(len(found)) < round(self.options.doubtful * factor)
        return found[found.column("likely", bool) | is_in_quota].without_columns("likely")

    def score_maps(self, photo: Photo) -> Mapping[str, Array]:
        (whole,) = self._scanner.windows(photo, self._scanner.levels(photo)[0])
        return {"logo": whole.outputs.maps[0, 0] + 2}  # Positive from a score of 0.12.

    def _search(self, photo: Photo, *levels: tiles.Level) -> Iterator[Regions]:
        for window in self._scanner.windows(photo, *levels):
            tile_weight = _TILE_WEIGHT if window.inner_edges.any() else 1
            weights = tile_weight, tile_weight * _SYMBOL_WEIGHT
            for maps, weight in zip(window.outputs.maps, weights, strict=True):
                boxes, scores = head.decode(maps, self.options.min_score / weight)
                yield window.to_photo(Regions(boxes, scores * weight))

    def _with_overview(self, found: Regions, photo: Photo, whole: tiles.Level) -> Regions:
        """Add logos too long for the head at the `whole` level, by searching a smaller copy."""
        longest = float(self._arrays["longest_logo"])

        def length_ratios(regions: Regions) -> Array:
            return longer_sides(regions, photo, whole) / longest

        if (
            max(whole.width, whole.height) <= longest
            or not (length_ratios(found) > _OVERVIEW_RATIO).any()
        ):
            return found
        large = Regions.merge(self._search(photo, tiles.overview(whole, longest)))
        large = large[length_ratios(large) > 0.5]
        # At full size such a logo gets a confident box that is too short, so lower that score.
        huge = nms_with_voting(large[(length_ratios(large) > 1.15) & (large.scores > 0.5)], 4)
        is_part = at_one_place(found.boxes, huge.boxes).any(axis=1) & (length_ratios(found) > 0.6)
        return Regions.merge(
            [Regions(found.boxes, found.scores * np.where(is_part, 0.6, 1)), large]
        )

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(head.Head(self._arrays), self.options.backbone, self.options)

    @cached_property
    def _arrays(self) -> State:
        if not (file := self.options.head):
            return bundle.parts().proposer.state()
        try:
            arrays = load_file(file)
        except (OSError, SafetensorError) as error:
            raise UsageError(f"Cannot read the head {file}: {error}.") from error
        if "tokens.mean" not in arrays:
            raise UsageError(f"{file} is not a head. training/train_head.py writes one.")
        return arrays if "longest_logo" in arrays else self.migrate(arrays, 1)


def _centre_boxes(regions: Regions) -> Regions:
    """Shrink each box about its centre: the head often boxes a logo with its tag or badge."""
    centres = np.tile(regions.boxes[:, :2] + regions.boxes[:, 2:], 2) / 2
    return Regions(
        centres + (regions.boxes - centres) * _CENTRE_SCALE, regions.scores * _CENTRE_WEIGHT
    )
