"""Running the head over the windows of a photo, and turning its cells into regions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logocli import Array, Photo, Regions, nms, vote_boxes
from logocli_deep.backbones import networks
from logocli_deep.detector import head, tiles
from logocli_deep.options import ViewOptions

VOTE_IOU = 0.65
_NMS_IOU = 0.5
_CELLS_PER_REGION, _MAX_CELLS = 100, 20_000
_TILE_WEIGHT = 0.85  # Tiles see less context, and are many.
_MAX_CACHED_WINDOWS = 16  # The tokens of more would fill the memory.


@dataclass(frozen=True)
class Window:
    """One window of a level, as the head sees it. `scale` takes the photo to the level."""

    outputs: head.Outputs
    bounds: Array
    inner_edges: Array
    scale: Array

    @property
    def score_weight(self) -> float:
        return _TILE_WEIGHT if self.inner_edges.any() else 1

    def from_photo(self, boxes: Array) -> Array:
        return boxes * np.tile(self.scale, 2) - np.tile(self.bounds[:2], 2)

    def to_photo(self, regions: Regions) -> Regions:
        """What a tile cuts off lies whole in its neighbour or the level before, and is dropped."""
        boxes = regions.boxes + np.tile(self.bounds[:2], 2)
        cut = (((boxes - self.bounds) * [1, 1, -1, -1] < 3) & self.inner_edges).any(axis=1)
        moved = Regions(boxes, regions.scores, regions.labels, regions.data)
        return moved[~cut].scaled(tuple(1 / self.scale))


@dataclass(frozen=True)
class Scanner:
    head: head.Head
    backbone: str
    options: ViewOptions

    def levels(self, photo: Photo) -> list[tiles.Level]:
        smallest = self.options.smallest
        if smallest is None:
            smallest = tiles.usual_smallest(photo.width, photo.height)
        return tiles.plan(photo.width, photo.height, self.options.size, smallest)

    def windows(self, photo: Photo, *levels: tiles.Level) -> Iterator[Window]:
        encoder = networks.image_encoder(self.backbone, "tokens", self.options.int8)
        for level in levels:
            size = np.array([level.width, level.height])
            for bounds in level.windows:
                left, top, right, bottom = bounds
                pixels = photo.resized(level.width, level.height)[top:bottom, left:right]

                def encode(pixels: Array = pixels) -> Array:
                    return encoder(pixels[None])[0][0]

                is_cached = len(level.windows) <= _MAX_CACHED_WINDOWS
                tokens = photo.shared((encoder, *size, bounds), encode) if is_cached else encode()
                inner_edges = np.array(bounds) % np.tile(size, 2) != 0
                scale = size / (photo.width, photo.height)
                yield Window(self.head(tokens, pixels), np.array(bounds), inner_edges, scale)


def longer_sides(regions: Regions, photo: Photo, whole: tiles.Level) -> Array:
    """Return each box's longer side, in pixels of the level that shows the `whole` photo."""
    return (regions.boxes[:, 2:] - regions.boxes[:, :2]).max(axis=1) * whole.width / photo.width


def limit_factor(levels: list[tiles.Level]) -> float:
    """Return the factor by which tiles raise a limit on regions."""
    return sum(len(level.windows) for level in levels) ** 0.4


def nms_with_voting(cells: Regions, limit: int, vote_iou: float) -> Regions:
    """Return the best boxes that differ, each averaged over those that overlap it by `voting`."""
    cells = cells.best_first()[: min(limit * _CELLS_PER_REGION, _MAX_CELLS)]
    kept = cells[nms(cells.boxes, _NMS_IOU, limit)]
    boxes = vote_boxes(kept.boxes, cells.boxes, cells.scores**2, vote_iou)
    return Regions(boxes, kept.scores, kept.labels, kept.data)
