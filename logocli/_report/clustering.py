"""Clustering unknown logos by appearance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from logocli._base import UNKNOWN, Array, Floats, Photo, Regions, unit
from logocli._pipeline.extraction import extract
from logocli._plugins import Parts
from logocli._report.pictures import crop_box
from logocli._report.rendering import Embed, Rendered, ReportImage
from logocli._store.database import open_store

_SIDE = 48
_CELLS = 6
_ORIENTATIONS = 8
_MAX_CLUSTERED = 2000
_BACKGROUND_PATCHES = 24


@dataclass(frozen=True)
class Embedder:
    """An embedding of crops, and the cosine distance at which its cluster tree is cut."""

    embed: Embed
    max_distance: float


def model_embedder(parts: Parts) -> Embedder:
    """Return an embedder that uses a model's appearance features, or edges if it has none."""
    visual_parts = replace(
        parts, features=tuple(feature for feature in parts.features if feature.gives_appearance)
    )
    if not visual_parts.features:
        return EDGE_EMBEDDER
    for feature in visual_parts.features:
        feature.prepare()

    store = open_store()

    def embed(photo: Photo, regions: Regions) -> Floats:
        (extraction,) = extract(visual_parts, [photo], [regions], cache=store)
        return visual_parts.appearance(extraction.features)

    return Embedder(embed, 0.4)


def select_crops(images: Sequence[ReportImage]) -> None:
    """Fill in each image's `unknown_rows` (the best-scoring overall) and `background_boxes`."""
    unknown = []
    for image in images:
        for row in np.flatnonzero(image.logos.labels == UNKNOWN).tolist():
            if len(image.logos[row].clipped(*image.size)):
                is_detection = row < len(image.result.detections)
                unknown.append((is_detection, image.logos.scores[row], image.index, row))
    chosen = sorted(unknown, reverse=True)[:_MAX_CLUSTERED]
    for *_, index, row in chosen:
        images[index].unknown_rows.append(row)
    rng = np.random.default_rng(0)
    for draw in rng.integers(len(chosen), size=_BACKGROUND_PATCHES) if chosen else ():
        image = images[chosen[draw][2]]
        corner, sides = rng.uniform(0, 0.7, 2), rng.uniform(0.1, 0.3, 2)
        image.background_boxes.append(np.ravel([corner, corner + sides] * np.array(image.size)))


def cluster_unknown(
    images: Sequence[ReportImage], rendered: Rendered, max_distance: float
) -> list[tuple[int, int, int]]:
    """Return (image index, row, cluster) for each embedded unknown logo, by average linkage."""
    embedded = [images[index] for index in sorted(rendered.embeddings)]
    keys = [(image.index, row) for image in embedded for row in image.unknown_rows]
    if len(keys) < 2:
        return []
    split = (
        np.split(unit(rendered.embeddings[image.index]), [len(image.unknown_rows)])
        for image in embedded
    )
    logos, background = map(np.vstack, zip(*split, strict=True))
    # Centre on the background's mean. With the logos' mean, only noise would be left if all were of
    # one brand.
    origin = background.sum(axis=0) / max(len(background), 1)
    tree = linkage(unit(logos - origin), "average", "sqeuclidean")
    # Between unit vectors, the squared distance is twice the cosine distance.
    groups = fcluster(tree, 2 * max_distance, "distance").tolist()
    return [(*key, group) for key, group in zip(keys, groups, strict=True)]


def _embed_edges(photo: Photo, regions: Regions) -> Floats:
    """Return (N, 288) HOG-like descriptors: 8 gradient orientations in each of 6 x 6 cells."""
    return np.array(
        [_orientation_histograms(crop_box(photo, box)) for box in regions.boxes], np.float32
    )


def _orientation_histograms(crop: Photo) -> Array:
    grey = cv2.cvtColor(crop.resized(_SIDE, _SIDE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    dy, dx = np.gradient(cv2.GaussianBlur(grey, (0, 0), 0.8))
    # Orientations are unsigned, so that light on dark matches dark on light.
    angles = np.arctan2(dy, dx)[..., None] - np.arange(_ORIENTATIONS) * np.pi / _ORIENTATIONS
    magnitudes = np.hypot(dy, dx)[..., None] * np.cos(angles) ** 16
    smoothed = cv2.GaussianBlur(magnitudes, (0, 0), 2)
    return np.sqrt(cv2.resize(smoothed, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA).ravel())


# The fallback without a model. It is cruder, so its threshold is stricter.
EDGE_EMBEDDER = Embedder(_embed_edges, 0.25)
