"""Grouping unknown logos that look alike."""

import cv2
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from logocli._base.arrays import Array, Floats
from logocli._base.photo import Photo
from logocli._base.regions import Regions
from logocli._report.pictures import cut

_SIDE, _CELLS, _DIRECTIONS = 48, 6, 8
_GROUP_DISTANCE = 0.5


def describe_edges(photo: Photo, regions: Regions) -> Floats:
    """Return where each crop has edges and which way they run, for when no model is at hand."""
    return np.array([_edges(cut(photo, box)) for box in regions.boxes], np.float32)


def group_alike(rows: Floats) -> list[int]:
    """Return a group number for each row; rows that are like no other have one each."""
    if len(rows) < 2:
        return [1] * len(rows)
    tree = linkage(_unit(rows - rows.mean(axis=0)), "average", "sqeuclidean")
    return fcluster(tree, 2 * _GROUP_DISTANCE, "distance").tolist()


def _edges(crop: Photo) -> Array:
    grey = cv2.cvtColor(crop.resized(_SIDE, _SIDE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    down, across = np.gradient(cv2.GaussianBlur(grey, (0, 0), 0.8))
    # Directions are taken over a half turn, so that light on dark is like dark on light.
    turns = np.arctan2(down, across)[..., None] - np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS
    strengths = np.hypot(down, across)[..., None] * np.cos(turns) ** 16
    spread = cv2.GaussianBlur(strengths, (0, 0), 2)
    return np.sqrt(cv2.resize(spread, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA).ravel())


def _unit(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
