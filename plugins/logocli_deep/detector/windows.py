"""Running the head over the windows of a photo, and turning its cells into regions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logocli import Array, Photo, Regions, nms, vote_boxes
from logocli_deep.backbones import networks
from logocli_deep.detector import head, tiles
from logocli_deep.options import ViewOptions

_NMS_IOU = 0.5
_CELLS_PER_REGION, _MAX_CELLS = 100, 20_000
_MAX_CACHED_WINDOWS = 16  # The tokens of more would fill the memory.


@dataclass(frozen=True)
class Window:
    """The head's outputs for one window of a level.

    Attributes:
        bounds: Its left, top, right and bottom, in the level's pixels.
        inner_edges: Which of those four lie inside the photo.
        scale: (x, y) level pixels per photo pixel.
    """

    outputs: head.Outputs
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


@dataclass(frozen=True)
class Scanner:
    head: head.Head
    backbone: str
    options: ViewOptions

    def levels(self, photo: Photo) -> list[tiles.Level]:
        return tiles.plan(photo.width, photo.height, self.options.size, self.options.smallest)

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


def nms_with_voting(cells: Regions, limit: int, vote_iou: float = 0.65) -> Regions:
    """Keep up to `limit` boxes by NMS, then average each with those over an IoU of `vote_iou`."""
    cells = cells.best_first()[: min(limit * _CELLS_PER_REGION, _MAX_CELLS)]
    kept = cells[nms(cells.boxes, _NMS_IOU, limit)]
    boxes = vote_boxes(kept.boxes, cells.boxes, cells.scores**2, vote_iou)
    return Regions(boxes, kept.scores, kept.labels, kept.data)
