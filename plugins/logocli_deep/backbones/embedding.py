"""The features: each region's crop as a pretrained network sees it."""

from collections.abc import Sequence

import cv2
import numpy as np

from logocli import Array, Feature, Features, Floats, Photo, Pixels, Regions
from logocli_deep.backbones import graph_cache, networks, runtime, spaces
from logocli_deep.options import EmbeddingOptions
from logocli_deep.vectors import unit

_CPU_BATCH, _GPU_BATCH = 4, 64  # Larger batches fall out of a CPU's cache.
_SQUARENESS = 0.3  # A long box gets more margin on its long sides, and so is stretched less.
_BANDS, _CHANNELS = 10, 128
EMBEDDING, LAYOUT = "embedding", "layout"
# Finer steps would hold only the noise of 8-bit weights, and take four times the room in the store.
_LEVELS = {EMBEDDING: 512, LAYOUT: 128}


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
        return graph_cache.digest(self.options.backbone)

    def fingerprint(self) -> str:
        return networks.fingerprint(self.options.backbone, self.options.int8)

    def describe(self, photo: Photo, regions: Regions) -> Features:
        tower = networks.picture_tower(self.options.backbone, "embedding", self.options.int8)
        side = round(self.options.size / tower.patch) * tower.patch
        batch = _GPU_BATCH if runtime.has_gpu() else _CPU_BATCH
        return Features.merge(
            [
                _embedded(tower, np.stack([crop(photo, b, self.options.margin, side) for b in own]))
                for own in np.split(regions.boxes, range(batch, len(regions), batch))
            ]
        )

    def appearance(self, rows: Features) -> Floats:
        return rows[EMBEDDING]

    def descriptors(self, rows: Features) -> Floats:
        if not (known := spaces.known_space(self.space)):
            return rows[EMBEDDING]
        return (rows[EMBEDDING] - known["artworks.photo_centre"]) @ known["artworks.whitening"]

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


def _embedded(tower: networks.PictureTower, crops: Pixels) -> Features:
    pooled, middle = tower(crops)
    blocks = {EMBEDDING: unit(pooled), LAYOUT: _layout(middle, crops.shape[1] // tower.patch)}
    return Features(
        {k: np.rint(rows * _LEVELS[k]) / _LEVELS[k] + 0.0 for k, rows in blocks.items()}
    )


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
