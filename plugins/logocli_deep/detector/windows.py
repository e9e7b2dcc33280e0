"""Running a network over the windows of a photo, and turning its cells into regions."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from logocli import Array, Photo, Regions, State, at_one_place, box_overlaps, nms, vote_boxes
from logocli_deep.backbones.weights import DINO
from logocli_deep.corners import upright_unless_slanted
from logocli_deep.detector import tiles
from logocli_deep.detector.dino import HybridNetwork
from logocli_deep.detector.head import HEAD_INPUT, DinoHead
from logocli_deep.detector.network import Network, Outputs
from logocli_deep.detector.small_network import DINO_INPUT, SmallNetwork
from logocli_deep.options import ViewOptions
from logocli_deep.record import substate

SECOND_NETWORK = "dino"
"""The prefix of the hybrid network's weights, which a proposer holds beside the small one's."""
_NMS_IOU, _VOTE_IOU = 0.5, 0.65
_CELLS_PER_REGION, _MAX_CELLS = 100, 20_000
_MAX_CACHED_WINDOWS = 16  # The tokens of more would fill the memory.
_OVERVIEW_RATIO = 0.45  # A box over this share of a network's longest logo may be part of one.


@dataclass(frozen=True)
class Window:
    """The network's outputs for one window of a level.

    Attributes:
        bounds: Its left, top, right and bottom, in the level's pixels.
        inner_edges: Which of those four lie inside the photo.
        scale: (x, y) level pixels per photo pixel.
    """

    outputs: Outputs
    bounds: Array
    inner_edges: Array
    scale: Array

    def from_photo(self, boxes: Array) -> Array:
        return boxes * np.tile(self.scale, 2) - np.tile(self.bounds[:2], 2)

    def to_photo(self, regions: Regions) -> Regions:
        """Return photo coordinates. Boxes that a tile cuts are dropped: another holds them."""
        boxes = regions.boxes + np.tile(self.bounds[:2], 2)
        cut = (((boxes - self.bounds) * [1, 1, -1, -1] < 3) & self.inner_edges).any(axis=1)
        moved = Regions(boxes, regions.scores, regions.labels, regions.data)
        return moved[~cut].scaled(tuple(1 / self.scale))


class Scanner:
    """Runs the network whose weights are `arrays` over a photo."""

    def __init__(self, arrays: State, options: ViewOptions, backbone: str = DINO) -> None:
        self.network = _network_of(arrays, backbone, options.int8)
        self.tiling = self.network.tiling(options.size)
        self.longest_logo = float(arrays["longest_logo"])
        # (hidden + 1, 5) weights of a whole logo's logit and distances. The last row is the bias.
        self.last_layer = np.vstack([arrays["out.weight"][:5, :, 0, 0].T, arrays["out.bias"][:5]])
        self._options = options

    def levels(self, photo: Photo) -> list[tiles.Level]:
        options = self._options
        return self.tiling.plan(photo.width, photo.height, options.size, options.smallest)

    def quick_levels(self, photo: Photo) -> list[tiles.Level]:
        """Return fewer pixels, for a frame of a video: about 720p, and a third of that."""
        side = math.sqrt(photo.width * photo.height)
        smallest = self._options.smallest or tiles.MIN_LOGO_SIZE * side / tiles.QUICK_SIDE
        return self.tiling.plan(photo.width, photo.height, tiles.QUICK_SIDE // 3, smallest)

    def overview(self, whole: tiles.Level) -> tiles.Level:
        return self.tiling.overview(whole, self.longest_logo)

    def limit_factor(self, photo: Photo) -> float:
        """Return the factor by which a photo's further levels raise a limit on regions."""
        areas = [level.width * level.height for level in self.levels(photo)]
        return (1 + 1.3 * sum(areas[1:]) / self._options.size**2) ** 0.4

    def windows(self, photo: Photo, *levels: tiles.Level) -> Iterator[Window]:
        for level in levels:
            size = np.array([level.width, level.height])
            for bounds in level.windows:
                left, top, right, bottom = bounds
                pixels = photo.resized(level.width, level.height)[top:bottom, left:right]
                key = (*size, bounds) if len(level.windows) <= _MAX_CACHED_WINDOWS else None
                inner_edges = np.array(bounds) % np.tile(size, 2) != 0
                scale = size / (photo.width, photo.height)
                yield Window(self.network(pixels, photo, key), np.array(bounds), inner_edges, scale)

    def find(
        self,
        photo: Photo,
        decode: Callable[[Window], Iterable[Regions]],
        limit: int,
        quickly: bool = False,
    ) -> Regions:
        """Return up to `limit` regions, from the cells that `decode` takes from each window.

        Logos that are too long for the network in the whole photo are found in a smaller copy.
        """
        levels = self.quick_levels(photo) if quickly else self.levels(photo)

        def search(*searched: tiles.Level) -> Regions:
            windows = self.windows(photo, *searched)
            return Regions.merge(each.to_photo(x) for each in windows for x in decode(each))

        def length_ratios(regions: Regions) -> Array:
            return longer_sides(regions, photo, levels[0]) / self.longest_logo

        found = search(*levels)
        is_needed = self.network.is_cheap or (length_ratios(found) > _OVERVIEW_RATIO).any()
        if is_needed and max(levels[0].width, levels[0].height) > self.longest_logo:
            large = search(self.overview(levels[0]))
            large = large[length_ratios(large) > 0.5]
            # At full size such a logo gets a confident box that is too short, so lower that score.
            huge = nms_with_voting(large[(length_ratios(large) > 1.15) & (large.scores > 0.5)], 4)
            is_part = at_one_place(found.boxes, huge.boxes).any(axis=1)
            factors = np.where(is_part & (length_ratios(found) > 0.6), 0.6, 1)
            found = Regions.merge([rescored(found, found.scores * factors), large])
        return nms_with_voting(found.clipped(photo.width, photo.height), limit)


def _network_of(arrays: State, backbone: str, int8: bool) -> Network:
    if HEAD_INPUT in arrays:
        return DinoHead(arrays, backbone, int8)
    return HybridNetwork(arrays, backbone, int8) if DINO_INPUT in arrays else SmallNetwork(arrays)


def make_scanners(arrays: State, options: ViewOptions, backbone: str = DINO) -> list[Scanner]:
    """Return a scanner for each of a proposer's networks. A second sees only the whole photo."""
    scanners = [Scanner(arrays, options, backbone)]
    if (hybrid := substate(arrays, SECOND_NETWORK)) and options.dino_size:
        untiled = options.model_copy(update={"size": options.dino_size, "smallest": 0})
        scanners.append(Scanner(hybrid, untiled, backbone))
    return scanners


def longer_sides(regions: Regions, photo: Photo, whole: tiles.Level) -> Array:
    """Return each box's longer side, in pixels of the level that shows the `whole` photo."""
    return (regions.boxes[:, 2:] - regions.boxes[:, :2]).max(axis=1) * whole.width / photo.width


def nms_with_voting(cells: Regions, limit: int) -> Regions:
    """Keep up to `limit` boxes by NMS, then average each with those that are nearly the same."""
    cells = upright_unless_slanted(cells.best_first()[: min(limit * _CELLS_PER_REGION, _MAX_CELLS)])
    rows = nms(cells.outlines, _NMS_IOU, limit)
    kept = cells[rows]
    weights = np.tile(cells.scores**2, (len(kept), 1))
    # Two slanted boards have much the same upright boxes, and must not pull at each other.
    for row in np.flatnonzero(kept.is_turned):
        voters = np.flatnonzero(box_overlaps(kept.boxes[[row]], cells.boxes)[0] >= _VOTE_IOU)
        overlaps = box_overlaps(kept.corners[[row]], cells[voters].corners)[0]
        weights[row, voters[(overlaps < _VOTE_IOU) & (voters != rows[row])]] = 0
    boxes = vote_boxes(kept.boxes, cells.boxes, weights, _VOTE_IOU)
    return Regions(boxes, kept.scores, kept.labels, kept.data)


def rescored(regions: Regions, scores: Array) -> Regions:
    return Regions(regions.boxes, scores, regions.labels, regions.data)
