"""Altering a photo as distance, viewpoint, light and a poor camera would."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from logocli._base.arrays import Array, Pixels
from logocli._base.example import Example
from logocli._base.photo import Photo

# A logo rarely fills its box's corners, so a turned box is taken from a rounded square.
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_OUTLINE = np.sign(_CIRCLE) * np.abs(_CIRCLE) ** 0.8


@dataclass(frozen=True)
class Warp:
    """An altered copy of `source`, drawn when called.

    `matrix` takes the source's coordinates to the copy's, shrinking them by about `scale`.
    """

    source: Example
    matrix: Array
    scale: float
    size: tuple[int, int]
    backdrop: Example | None
    seed: int

    def __call__(self) -> Photo:
        photo = _loaded(self.source)
        seen = map_points(np.linalg.inv(self.matrix), corners(*self.size))
        limits = np.array([photo.width, photo.height])
        low = np.clip(np.floor(seen.min(axis=0)), 0, limits - 1).astype(int)
        high = np.clip(np.ceil(seen.max(axis=0)), low + 1, limits).astype(int)
        # Warping alone would alias, so the part in view is first shrunk by averaging.
        width, height = np.maximum(np.rint((high - low) * min(self.scale, 1)), 1).astype(int)
        part = Photo(photo.pixels[low[1] : high[1], low[0] : high[0]]).resized(width, height)
        to_source = translation(low) @ np.diag([*((high - low) / (width, height)), 1])
        # OpenCV puts a pixel's centre, not its corner, at whole coordinates.
        matrix = translation((-0.5, -0.5)) @ self.matrix @ to_source @ translation((0.5, 0.5))
        if self.backdrop:
            canvas = self.backdrop.load().resized(*self.size).copy()
        else:
            canvas = np.full((*self.size[::-1], 3), cv2.mean(part)[:3], np.uint8)
        cv2.warpPerspective(part, matrix, self.size, canvas, borderMode=cv2.BORDER_TRANSPARENT)
        return Photo(_degraded(canvas, np.random.default_rng(self.seed)))


def random_matrix(
    rng: np.random.Generator, reach: float, turn: float, skew: float, mirror: float
) -> Array:
    """Return a turn, stretch, shear and tilt about the origin, for points within `reach` of it."""
    angle = np.radians(rng.laplace(0, turn * 0.7))
    stretch = np.exp(rng.normal(0, skew))
    flip = -1 if rng.random() < mirror else 1
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    shape = np.array([[flip * stretch**0.5, rng.normal(0, skew * 0.6)], [0, stretch**-0.5]])
    matrix = np.eye(3)
    matrix[:2, :2] = rotation @ shape
    matrix[2, :2] = rng.uniform(-skew, skew, 2) * 0.7 / reach
    return matrix


def translation(offset: Array | tuple[float, float]) -> Array:
    matrix = np.eye(3)
    matrix[:2, 2] = offset
    return matrix


def corners(width: float, height: float) -> Array:
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], float)


def map_points(matrix: Array, points: Array) -> Array:
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return mapped[..., :2] / np.maximum(mapped[..., 2:], 1e-6)


def map_boxes(matrix: Array, boxes: Array) -> Array:
    """Return the (N, 4) boxes of logos after a warp."""
    centres, halves = (boxes[:, 2:] + boxes[:, :2]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    outlines = map_points(matrix, centres[:, None] + halves[:, None] * _OUTLINE)
    return np.hstack([outlines.min(axis=1), outlines.max(axis=1)])


@lru_cache(maxsize=1)
def _loaded(example: Example) -> Photo:
    """The copies of one photo are drawn in a row, from one decoding."""
    return example.load()


def _degraded(pixels: Array, rng: np.random.Generator) -> Pixels:
    if rng.random() < 0.5:
        across, down = rng.uniform(0.3, 1.2, 2)
        pixels = cv2.GaussianBlur(pixels, (0, 0), across, sigmaY=down)
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.2))
    gains = rng.uniform(0.65, 1.1) * np.exp(rng.normal(0, 0.05, 3))
    table = np.clip(255 * (levels * gains + rng.uniform(0, 0.1)), 0, 255).astype(np.uint8)
    pixels = cv2.LUT(pixels, table[:, None])
    _, jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 96))])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
