"""The feature that embeds each region's crop with a pretrained network."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from logocli import Array, Feature, Features, Floats, Photo, Pixels, Regions, unit
from logocli_deep.backbones import graph_cache, networks, runtime, spaces, tuning
from logocli_deep.backbones.weights import DIGESTS, SIGLIP
from logocli_deep.corners import reading_order
from logocli_deep.options import EmbeddingOptions

_UNTUNED_SIZE = 160
_CPU_BATCH_TOKENS = 400  # More fall out of a CPU's cache.
_GPU_BATCH = 64
_SQUARENESS = 0.3  # A long box gets more margin on its long sides, and so is stretched less.
_BANDS, _CHANNELS = 10, 128
EMBEDDING, LAYOUT = "embedding", "layout"
# Finer steps would hold only the noise of 8-bit weights, and take four times the room in the store.
_LEVELS = {EMBEDDING: 512, LAYOUT: 128}


class Embedding(Feature):
    """Embeds each crop with SigLIP, which also places brands' names, or with DINOv2."""

    name = "embedding"
    cache_version = 2
    blocks = (EMBEDDING, LAYOUT)
    options_type = EmbeddingOptions
    options: EmbeddingOptions

    def prepare(self) -> None:
        options = self.options
        networks.prepare_image_encoder(options.backbone, "embedding", options.int8, self._tuning)

    @property
    def space(self) -> str:
        return graph_cache.digest(self.options.backbone)

    def fingerprint(self) -> str:
        published = networks.fingerprint(self.options.backbone, self.options.int8)
        return published + self._tuning.digest

    def describe(self, photo: Photo, regions: Regions) -> Features:
        return self._embed([(photo, box) for box in _outlines(regions)])

    def describe_batch(self, photos: Sequence[Photo], regions: Sequence[Regions]) -> list[Features]:
        # Eight-bit layers scale a batch as a whole, so one photo's rows would depend on the next.
        if graph_cache.precision(self.options.int8) != "fp32":
            return list(map(self.describe, photos, regions))
        pairs = zip(photos, regions, strict=True)
        rows = self._embed([(photo, box) for photo, found in pairs for box in _outlines(found)])
        edges = np.cumsum([0, *map(len, regions)])
        return [rows.rows(slice(start, stop)) for start, stop in pairwise(edges)]

    def appearance(self, rows: Features) -> Floats:
        return rows[EMBEDDING]

    def descriptors(self, rows: Features) -> Floats:
        if not (arrays := spaces.known_space(self.space)):
            return rows[EMBEDDING]
        return (rows[EMBEDDING] - arrays["artworks.photo_centre"]) @ arrays["artworks.whitening"]

    def describe_text(self, texts: Sequence[str]) -> Features | None:
        if graph_cache.config(self.options.backbone)["model_type"] != "siglip":
            return None
        embeddings = unit(networks.embed_texts(self.options.backbone, texts))
        no_layout = np.zeros((len(texts), 2 * _BANDS * _CHANNELS))
        return Features({EMBEDDING: embeddings, LAYOUT: no_layout})

    @property
    def _tuning(self) -> tuning.Tuning:
        is_tuned = self.options.size is None and self.space == DIGESTS[SIGLIP]
        return tuning.siglip_tuning() if is_tuned else tuning.UNTUNED

    def _embed(self, boxes: Sequence[tuple[Photo, Array]]) -> Features:
        options = self.options
        encoder = networks.image_encoder(options.backbone, "embedding", options.int8, self._tuning)
        usual_size = tuning.SIGLIP_SIZE if self._tuning.arrays else _UNTUNED_SIZE
        grid = round((options.size or usual_size) / encoder.patch)
        side = grid * encoder.patch
        size = _GPU_BATCH if runtime.gpu_providers() else max(_CPU_BATCH_TOKENS // grid**2, 1)
        batches = (
            [
                crop(photo, box, self.options.margin, side)
                for photo, box in boxes[start : start + size]
            ]
            for start in range(0, len(boxes), size)
        )
        outputs = (encoder(np.stack(crops)) for crops in batches)
        return Features.merge([_blocks(pooled, middle, grid) for pooled, middle in outputs])


def embedding_space(features: Sequence[Feature]) -> str:
    """Identify the space of the block `EMBEDDING`: its feature's `space`, or else its name."""
    providers = (feature for feature in features if EMBEDDING in feature.block_names)
    return next((getattr(feature, "space", feature.name) for feature in providers), "")


def crop(photo: Photo, box: Array, margin: float, side: int) -> Pixels:
    """Return a (4,) box, or (4, 2) corners straightened, with a margin and made square."""
    part = _upright(photo, box, margin) if box.ndim == 1 else _straightened(photo, box, margin)
    height, width = (min(length, side) for length in part.shape[:2])
    shrunk = cv2.resize(part, (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(shrunk, (side, side), interpolation=cv2.INTER_CUBIC), np.uint8)


def _outlines(regions: Regions) -> list[Array]:
    rows = zip(regions.boxes, regions.corners, regions.is_turned, strict=True)
    return [corners if is_turned else box for box, corners, is_turned in rows]


def _half_size(sides: Array, margin: float) -> Array:
    half_size = sides * (0.5 + margin)
    return half_size ** (1 - _SQUARENESS) * half_size.max() ** _SQUARENESS


def _upright(photo: Photo, box: Array, margin: float) -> Array:
    centre, half_size = (box[:2] + box[2:]) / 2, _half_size(box[2:] - box[:2], margin)
    left, top = np.clip(centre - half_size, 0, [photo.width - 1, photo.height - 1]).astype(int)
    right, bottom = np.maximum(np.ceil(centre + half_size).astype(int), [left + 1, top + 1])
    return photo.pixels[top:bottom, left:right]


def _straightened(photo: Photo, corners: Array, margin: float) -> Array:
    corners = reading_order(corners)
    axes = np.column_stack([corners.T @ [-1, 1, 1, -1], corners.T @ [-1, -1, 1, 1]]) / 2
    sides = np.maximum(np.linalg.norm(axes, axis=0), 1)
    size = np.ceil(2 * _half_size(sides, margin))
    linear = axes / sides
    shift = corners.mean(axis=0) - 0.5 - linear @ (size / 2 - 0.5)
    matrix, flags = np.column_stack([linear, shift]), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    shape = size.astype(int).tolist()
    return cv2.warpAffine(photo.pixels, matrix, shape, None, flags, cv2.BORDER_REPLICATE)


def _blocks(pooled: Floats, middle: Floats, side: int) -> Features:
    blocks = {EMBEDDING: unit(pooled), LAYOUT: _layout(middle, side)}
    return Features(
        {k: np.rint(rows * _LEVELS[k]) / _LEVELS[k] + 0.0 for k, rows in blocks.items()}
    )


def _layout(tokens: Floats, side: int) -> Floats:
    """Pool (crops, side * side, channels) standardised tokens into bands of rows and of columns.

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
