"""The proposer: a small head on a frozen DINOv2, which finds logos of any brand."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from logocli import (
    Array,
    Floats,
    Photo,
    Proposer,
    Regions,
    State,
    UsageError,
    at_one_place,
    box_overlaps,
    nms,
)
from logocli_deep import bundle
from logocli_deep.backbones import networks
from logocli_deep.detector import head, tiles
from logocli_deep.options import HeadOptions

_SYMBOL_WEIGHT = 0.85  # A whole logo ranks before the symbol or initial within it.
_TILE_WEIGHT = 0.85  # Tiles see less context, and are many.
_CORE, _CORE_WEIGHT = 0.68, 0.6
_SAME_BOX = 0.5
_VOTER = 0.65
_LIKELY = 0.35
_CELLS_PER_REGION, _MOST_CELLS = 100, 20_000


class HeadProposer(Proposer):
    """Finds logos of any brand, with a small trained head on a frozen DINOv2."""

    name = "deep"
    state_version = 2
    gives_probabilities = True
    options_type = HeadOptions
    options: HeadOptions

    def prepare(self) -> None:
        networks.prepare_picture_tower(self.options.backbone, "tokens", self.options.int8)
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

    def propose(self, photo: Photo) -> Regions:
        options = self.options
        smallest = options.smallest
        if smallest is None:
            smallest = tiles.usual_smallest(photo.width, photo.height)
        levels = tiles.plan(photo.width, photo.height, options.size, smallest)
        more = sum(len(level.windows) for level in levels) ** 0.4
        most = round(options.regions * more)
        found = Regions.merge(part for level in levels for part in self._search(photo, level))
        found = self._with_overview(found, photo, levels[0])
        found = voted(found.clipped(photo.width, photo.height), most, _VOTER)
        found = Regions.merge(
            [found.with_columns({"likely": found.scores >= _LIKELY}), _cores(found)]
        )
        found = voted(found[found.scores >= options.min_score], most, 0.999)
        # Each region costs a pass of the embedding, so the others only fill up a photo with few.
        fills_up = np.arange(len(found)) < round(options.doubtful * more)
        return found[found.column("likely", bool) | fills_up].without_columns("likely")

    def score_maps(self, photo: Photo) -> Mapping[str, Array]:
        whole = tiles.plan(photo.width, photo.height, self.options.size, 0)[0]
        logits = self._maps(photo.resized(whole.width, whole.height))[0, 0]
        return {"logo": logits + 2}  # Positive from a score of 0.12.

    def _search(self, photo: Photo, level: tiles.Level) -> Iterator[Regions]:
        pixels = photo.resized(level.width, level.height)
        size = np.array([level.width, level.height] * 2)
        to_photo = photo.width / level.width, photo.height / level.height
        for window in level.windows:
            left, top, right, bottom = window
            maps = self._maps(pixels[top:bottom, left:right])
            inner_edges = np.array(window) % size != 0
            trust = _TILE_WEIGHT if inner_edges.any() else 1
            for kind, weight in zip(maps, (trust, trust * _SYMBOL_WEIGHT), strict=True):
                boxes, scores = head.decode(kind, self.options.min_score / weight)
                boxes += (left, top, left, top)
                # What a tile cuts off lies whole in its neighbour, or in the level before.
                cut = (((boxes - window) * [1, 1, -1, -1] < 3) & inner_edges).any(axis=1)
                yield Regions(boxes[~cut], scores[~cut] * weight).scaled(to_photo)

    def _with_overview(self, found: Regions, photo: Photo, whole: tiles.Level) -> Regions:
        """Add the logos that are longer, in the `whole` photo's level, than any the head knows."""
        longest = float(self._arrays["longest_logo"])
        if max(whole.width, whole.height) <= longest:
            return found

        def lengths(regions: Regions) -> Array:
            sides = regions.boxes[:, 2:] - regions.boxes[:, :2]
            return sides.max(axis=1) * whole.width / photo.width / longest

        large = Regions.merge(self._search(photo, tiles.overview(whole, longest)))
        large = large[lengths(large) > 0.5]
        # Seen closer, such a logo gets a box that is sure of itself but too short.
        huge = voted(large[(lengths(large) > 1.15) & (large.scores > 0.5)], 4, _VOTER)
        is_part = at_one_place(found.boxes, huge.boxes).any(axis=1) & (lengths(found) > 0.6)
        return Regions.merge(
            [Regions(found.boxes, found.scores * np.where(is_part, 0.6, 1)), large]
        )

    def _maps(self, pixels: Array) -> Floats:
        tower = networks.picture_tower(self.options.backbone, "tokens", self.options.int8)
        return self._head.maps(tower(pixels[None])[0][0], pixels)

    @cached_property
    def _head(self) -> head.Head:
        return head.Head(self._arrays)

    @cached_property
    def _arrays(self) -> State:
        if not (file := self.options.head):
            return bundle.head()
        try:
            arrays = load_file(file)
        except (OSError, SafetensorError) as error:
            raise UsageError(f"Cannot read the head {file}: {error}.") from error
        if "tokens.mean" not in arrays:
            raise UsageError(f"{file} is not a head. training/train_head.py writes one.")
        return arrays if "longest_logo" in arrays else self.migrate(arrays, 1)


def _cores(regions: Regions) -> Regions:
    """Return the middle of each box. A mark on a tag or a badge is often boxed with it."""
    centres = np.tile(regions.boxes[:, :2] + regions.boxes[:, 2:], 2) / 2
    return Regions(centres + (regions.boxes - centres) * _CORE, regions.scores * _CORE_WEIGHT)


def voted(cells: Regions, most: int, voting: float) -> Regions:
    """Return the best boxes that differ, each averaged over those that overlap it by `voting`.

    This is box voting (Gidaris and Komodakis, 2015).
    """
    cells = cells.best_first()[: min(most * _CELLS_PER_REGION, _MOST_CELLS)]
    kept = nms(cells.boxes, _SAME_BOX, most)
    voters = box_overlaps(cells.boxes[kept], cells.boxes) > voting
    voters[np.arange(len(kept)), kept] = True
    votes = voters * cells.scores**2
    boxes = votes @ cells.boxes / votes.sum(axis=1, keepdims=True)
    return Regions(boxes, cells.scores[kept], data=cells[kept].data)
