"""Grouping unknown logos that look alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from logocli._base import UNKNOWN, Array, Floats, Photo, Regions, unit
from logocli._pipeline.extraction import extract
from logocli._plugins import Parts
from logocli._report.album import Album, Describe, Shot
from logocli._report.pictures import cut
from logocli._store.database import open_store

_SIDE, _CELLS, _DIRECTIONS = 48, 6, 8
_MOST_GROUPED = 2000
_PLAIN_PATCHES = 24


@dataclass(frozen=True)
class Likeness:
    """A way to describe crops, and the mean cosine distance within which they form a group."""

    describe: Describe
    distance: float


def by_features(parts: Parts) -> Likeness:
    """Return the likeness that a model's features see."""
    seeing = replace(parts, features=tuple(one for one in parts.features if one.gives_appearance))
    if not seeing.features:
        return by_edges()
    for feature in seeing.features:
        feature.prepare()

    store = open_store()

    def describe(photo: Photo, regions: Regions) -> Floats:
        (extraction,) = extract(seeing, [photo], [regions], cache=store)
        return seeing.appearance(extraction.features)

    return Likeness(describe, 0.4)


def by_edges() -> Likeness:
    """Return the likeness for when no model is at hand. Being cruder, it joins less readily."""
    return Likeness(_describe_edges, 0.25)


def choose_crops(shots: Sequence[Shot]) -> None:
    """Tell the shots what to describe: the best unknown logos, and some patches at random."""
    unknown = []
    for shot in shots:
        photo, logos = shot.result, shot.logos
        for row in np.flatnonzero(logos.labels == UNKNOWN).tolist():
            if len(logos[row].clipped(photo.width, photo.height)):
                unknown.append((row < len(photo.detections), logos.scores[row], shot.number, row))
    chosen = sorted(unknown, reverse=True)[:_MOST_GROUPED]
    for *_, number, row in chosen:
        shots[number].unknown.append(row)
    rng = np.random.default_rng(0)
    for index in rng.integers(len(chosen), size=_PLAIN_PATCHES) if chosen else ():
        shot = shots[chosen[index][2]]
        corner, sides = rng.uniform(0, 0.7, 2), rng.uniform(0.1, 0.3, 2)
        shot.plain.append(np.ravel([corner, corner + sides] * np.array(shot.size)))


def group_alike(shots: Sequence[Shot], album: Album, distance: float) -> list[tuple[int, int, int]]:
    """Return the shot, the logo and the group of each unknown logo that was described."""
    described = [shots[number] for number in sorted(album.rows)]
    places = [(shot.number, row) for shot in described for row in shot.unknown]
    if len(places) < 2:
        return []
    split = (np.split(unit(album.rows[shot.number]), [len(shot.unknown)]) for shot in described)
    logos, plain = map(np.vstack, zip(*split, strict=True))
    # Directions are taken from what any patch looks like. The logos' own mean would not do: where
    # all are of one brand, only noise would be left.
    origin = plain.sum(axis=0) / max(len(plain), 1)
    tree = linkage(unit(logos - origin), "average", "sqeuclidean")
    groups = fcluster(tree, 2 * distance, "distance").tolist()
    return [(*place, group) for place, group in zip(places, groups, strict=True)]


def _describe_edges(photo: Photo, regions: Regions) -> Floats:
    """Return where each crop has edges, and which way they run."""
    return np.array([_edges(cut(photo, box)) for box in regions.boxes], np.float32)


def _edges(crop: Photo) -> Array:
    grey = cv2.cvtColor(crop.resized(_SIDE, _SIDE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    down, across = np.gradient(cv2.GaussianBlur(grey, (0, 0), 0.8))
    # Directions are taken over a half turn, so that light on dark is like dark on light.
    turns = np.arctan2(down, across)[..., None] - np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS
    strengths = np.hypot(down, across)[..., None] * np.cos(turns) ** 16
    spread = cv2.GaussianBlur(strengths, (0, 0), 2)
    return np.sqrt(cv2.resize(spread, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA).ravel())
