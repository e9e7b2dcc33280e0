"""The features: each region's crop as a pretrained network sees it."""

from collections.abc import Sequence

import cv2
import numpy as np

from logocli import Array, Feature, Features, Floats, Photo, Pixels, Regions
from logocli_deep.backbones import networks
from logocli_deep.options import EmbeddingOptions
from logocli_deep.vectors import unit

_BATCH = 4  # Larger batches fall out of the CPU's cache.
_SQUARENESS = 0.3  # A long box gets more margin on its long sides, and so is stretched less.
_BANDS, _CHANNELS = 10, 128
EMBEDDING, LAYOUT = "embedding", "layout"


class Embedding(Feature):
    """Embeds each crop with SigLIP, which also places brands' names, or with DINOv2."""

    name = "embedding"
    blocks = (EMBEDDING, LAYOUT)
    options_type = EmbeddingOptions
    options: EmbeddingOptions

    def prepare(self) -> None:
        networks.prepare_picture_tower(self.options.backbone, "embedding", self.options.int8)

    @property
    def space(self) -> str:
        return self.options.backbone

    def describe(self, photo: Photo, regions: Regions) -> Features:
        tower = networks.picture_tower(self.options.backbone, "embedding", self.options.int8)
        side = round(self.options.size / tower.patch) * tower.patch
        batches = []
        for start in range(0, len(regions), _BATCH):
            boxes = regions.boxes[start : start + _BATCH]
            pooled, middle = tower(
                np.stack([crop(photo, b, self.options.margin, side) for b in boxes])
            )
            layouts = _layout(middle, side // tower.patch)
            batches.append(Features({EMBEDDING: unit(pooled), LAYOUT: layouts}))
        return Features.merge(batches)

    def appearance(self, rows: Features) -> Floats:
        return rows[EMBEDDING]

    def describe_text(self, texts: Sequence[str]) -> Features | None:
        if not networks.reads_text(self.options.backbone):
            return None
        return Features({EMBEDDING: unit(networks.embed_texts(self.options.backbone, texts))})


def crop(photo: Photo, box: Array, margin: float, side: int) -> Pixels:
    """Return a box and its surroundings, stretched to a square."""
    centre, reach = (box[:2] + box[2:]) / 2, (box[2:] - box[:2]) * (0.5 + margin)
    reach = reach ** (1 - _SQUARENESS) * reach.max() ** _SQUARENESS
    left, top = np.clip(centre - reach, 0, [photo.width - 1, photo.height - 1]).astype(int)
    right, bottom = np.maximum(np.ceil(centre + reach).astype(int), [left + 1, top + 1])
    part = photo.pixels[top:bottom, left:right]
    height, width = (min(length, side) for length in part.shape[:2])
    shrunk = cv2.resize(part, (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(shrunk, (side, side), interpolation=cv2.INTER_CUBIC), np.uint8)


def _layout(tokens: Floats, side: int) -> Floats:
    """How each band of rows and of columns differs from the rest of the crop.

    The pooled vector says what is in a crop but hardly where, so this is what corrects boxes.
    """
    for axis in (2, 1):
        tokens = tokens - tokens.mean(axis, keepdims=True)
        tokens /= tokens.std(axis, keepdims=True) + 1e-3
        tokens = tokens[..., :_CHANNELS]
    grid = np.pad(tokens, ((0, 0), (0, 0), (0, _CHANNELS - tokens.shape[2])))
    grid = grid.reshape(len(grid), side, side, _CHANNELS)
    bands = cv2.resize(np.eye(side, dtype=np.float32), (side, _BANDS), interpolation=cv2.INTER_AREA)
    return unit(np.hstack([bands @ grid.mean(axis) for axis in (1, 2)]).reshape(len(grid), -1))
