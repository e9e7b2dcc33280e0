"""Grouping unknown logos that look alike."""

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

_SIDE, _CELLS, _ORIENTATIONS = 48, 6, 8
_MAX_CLUSTERED = 2000
_BACKGROUND_PATCHES = 24


@dataclass(frozen=True)
class Embedder:
    """A way to describe crops, and the mean cosine distance within which they form a group."""

    embed: Embed
    max_distance: float


def model_embedder(parts: Parts) -> Embedder:
    """Return the likeness that a model's features see."""
    visual_parts = replace(
        parts, features=tuple(feature for feature in parts.features if feature.gives_appearance)
    )
    if not visual_parts.features:
        return edge_embedder()
    for feature in visual_parts.features:
        feature.prepare()

    store = open_store()

    def embed(photo: Photo, regions: Regions) -> Floats:
        (extraction,) = extract(visual_parts, [photo], [regions], cache=store)
        return visual_parts.appearance(extraction.features)

    return Embedder(embed, 0.4)


def edge_embedder() -> Embedder:
    """Return the likeness for when no model is at hand. Being cruder, it joins less readily."""
    return Embedder(_embed_edges, 0.25)


def select_crops(images: Sequence[ReportImage]) -> None:
    """Tell the shots what to describe: the best unknown logos, and some patches at random."""
    unknown = []
    for image in images:
        photo, logos = image.result, image.logos
        for row in np.flatnonzero(logos.labels == UNKNOWN).tolist():
            if len(logos[row].clipped(photo.width, photo.height)):
                unknown.append((row < len(photo.detections), logos.scores[row], image.index, row))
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
    """Return the shot, the logo and the group of each unknown logo that was described."""
    embedded = [images[index] for index in sorted(rendered.embeddings)]
    keys = [(image.index, row) for image in embedded for row in image.unknown_rows]
    if len(keys) < 2:
        return []
    split = (
        np.split(unit(rendered.embeddings[image.index]), [len(image.unknown_rows)])
        for image in embedded
    )
    logos, background = map(np.vstack, zip(*split, strict=True))
    # Directions are taken from what any patch looks like. The logos' own mean would not do: where
    # all are of one brand, only noise would be left.
    origin = background.sum(axis=0) / max(len(background), 1)
    tree = linkage(unit(logos - origin), "average", "sqeuclidean")
    groups = fcluster(tree, 2 * max_distance, "distance").tolist()
    return [(*key, group) for key, group in zip(keys, groups, strict=True)]


def _embed_edges(photo: Photo, regions: Regions) -> Floats:
    """Return where each crop has edges, and which way they run."""
    return np.array(
        [_orientation_histograms(crop_box(photo, box)) for box in regions.boxes], np.float32
    )


def _orientation_histograms(crop: Photo) -> Array:
    grey = cv2.cvtColor(crop.resized(_SIDE, _SIDE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    dy, dx = np.gradient(cv2.GaussianBlur(grey, (0, 0), 0.8))
    # Directions are taken over a half turn, so that light on dark is like dark on light.
    angles = np.arctan2(dy, dx)[..., None] - np.arange(_ORIENTATIONS) * np.pi / _ORIENTATIONS
    magnitudes = np.hypot(dy, dx)[..., None] * np.cos(angles) ** 16
    smoothed = cv2.GaussianBlur(magnitudes, (0, 0), 2)
    return np.sqrt(cv2.resize(smoothed, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA).ravel())
