"""Running a network over the windows of a photo, and turning its cells into regions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logocli import Array, Photo, Regions, State, nms, vote_boxes
from logocli_deep.backbones.weights import DINO
from logocli_deep.corners import upright_unless_slanted
from logocli_deep.detector import tiles
from logocli_deep.detector.head import DinoHead
from logocli_deep.detector.network import Network, Outputs
from logocli_deep.detector.small_network import SmallNetwork
from logocli_deep.options import ViewOptions
from logocli_deep.record import substate

SECOND_NETWORK = "dino"
"""The prefix of a head's weights, where a proposer holds it beside the small network."""
_NMS_IOU, _VOTE_IOU = 0.5, 0.65
_CELLS_PER_REGION, _MAX_CELLS = 100, 20_000
_MAX_CACHED_WINDOWS = 16  # The tokens of more would fill the memory.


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
    """Runs the network whose weights are `arrays`: the small one, or a head on a DINOv2."""

    def __init__(self, arrays: State, options: ViewOptions, backbone: str = DINO) -> None:
        is_head = "tokens.mean" in arrays
        self.network: Network = (
            DinoHead(arrays, backbone, options.int8) if is_head else SmallNetwork(arrays)
        )
        self.tiling = self.network.tiling(options.size)
        self.longest_logo = float(arrays["longest_logo"])
        # (hidden + 1, 5) weights of a whole logo's logit and distances. The last row is the bias.
        self.last_layer = np.vstack([arrays["out.weight"][:5, :, 0, 0].T, arrays["out.bias"][:5]])
        self._options = options

    def levels(self, photo: Photo) -> list[tiles.Level]:
        options = self._options
        return self.tiling.plan(photo.width, photo.height, options.size, options.smallest)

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


def make_scanners(arrays: State, options: ViewOptions, backbone: str = DINO) -> list[Scanner]:
    """Return a scanner for each of a proposer's networks. A second sees only the whole photo."""
    scanners = [Scanner(arrays, options, backbone)]
    if (head := substate(arrays, SECOND_NETWORK)) and options.dino_size:
        untiled = options.model_copy(update={"size": options.dino_size, "smallest": 0})
        scanners.append(Scanner(head | {"longest_logo": np.array(np.inf)}, untiled, backbone))
    return scanners


def longer_sides(regions: Regions, photo: Photo, whole: tiles.Level) -> Array:
    """Return each box's longer side, in pixels of the level that shows the `whole` photo."""
    return (regions.boxes[:, 2:] - regions.boxes[:, :2]).max(axis=1) * whole.width / photo.width


def nms_with_voting(cells: Regions, limit: int) -> Regions:
    """Keep up to `limit` boxes by NMS, then average each with those that are nearly the same."""
    cells = upright_unless_slanted(cells.best_first()[: min(limit * _CELLS_PER_REGION, _MAX_CELLS)])
    kept = cells[nms(cells.outlines, _NMS_IOU, limit)]
    boxes = vote_boxes(kept.boxes, cells.boxes, cells.scores**2, _VOTE_IOU)
    return Regions(boxes, kept.scores, kept.labels, kept.data)


def rescored(regions: Regions, scores: Array) -> Regions:
    return Regions(regions.boxes, scores, regions.labels, regions.data)
