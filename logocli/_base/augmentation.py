"""Augmentation: changing a picture as distance, viewpoint, light and a poor camera would.

A homography is a (3, 3) matrix that acts on the column (x, y, 1).
"""

import cv2
import numpy as np

from logocli._base.arrays import Array, Pixels

# A logo rarely fills its box's corners, so a turned box is taken from a rounded square.
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_OUTLINE = np.sign(_CIRCLE) * np.abs(_CIRCLE) ** 0.8


def rotation(angle: float) -> Array:
    """Return the (2, 2) matrix that turns by an angle in radians."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def translation(offset: Array | tuple[float, ...]) -> Array:
    """Return the homography that moves by (x, y)."""
    matrix = np.eye(3)
    matrix[:2, 2] = offset
    return matrix


def random_homography(
    rng: np.random.Generator, radius: float, turn: float, skew: float, mirror: float
) -> Array:
    """Return a rotation, stretch, shear and tilt about the origin.

    Args:
        radius: How far from the origin the points to be moved lie, in pixels.
        turn: The usual rotation, in degrees.
        skew: The strength of the stretch, the shear and the tilt, from 0 to 0.5.
        mirror: The probability of a flip.
    """
    angle = np.radians(rng.laplace(0, turn * 0.7))
    stretch = np.exp(rng.normal(0, skew))
    flip = -1 if rng.random() < mirror else 1
    shape = np.array([[flip * stretch**0.5, rng.normal(0, skew * 0.6)], [0, stretch**-0.5]])
    matrix = np.eye(3)
    matrix[:2, :2] = rotation(angle) @ shape
    matrix[2, :2] = rng.uniform(-skew, skew, 2) * 0.7 / radius
    return matrix


def corners(width: float, height: float) -> Array:
    """Return the (4, 2) corners of a picture, clockwise from the top left."""
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], float)


def map_points(homography: Array, points: Array) -> Array:
    """Return where (..., 2) points go."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[..., :2] / np.maximum(mapped[..., 2:], 1e-6)


def map_boxes(homography: Array, boxes: Array) -> Array:
    """Return the upright boxes around the logos in (N, 4) boxes, after a warp."""
    centres = (boxes[:, 2:] + boxes[:, :2]) / 2
    halves = (boxes[:, 2:] - boxes[:, :2]) / 2
    outlines = map_points(homography, centres[:, None] + halves[:, None] * _OUTLINE)
    return np.hstack([outlines.min(axis=1), outlines.max(axis=1)])


def degrade(pixels: Array, rng: np.random.Generator) -> Pixels:
    """Return (H, W, 3) pixels with a random blur, gamma, white balance and JPEG compression."""
    if rng.random() < 0.5:
        across, down = rng.uniform(0.3, 1.2, 2)
        pixels = cv2.GaussianBlur(pixels, (0, 0), across, sigmaY=down)
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.2))
    gains = rng.uniform(0.65, 1.1) * np.exp(rng.normal(0, 0.05, 3))
    table = np.clip(255 * (levels * gains + rng.uniform(0, 0.1)), 0, 255).astype(np.uint8)
    return jpeg_round_trip(cv2.LUT(pixels, table[:, None]), int(rng.integers(50, 96)))


def jpeg_round_trip(pixels: Array, quality: int) -> Pixels:
    """Return (H, W, 3) values, clipped to 0..255, as they come back from a JPEG of this quality."""
    levels = np.clip(pixels, 0, 255).astype(np.uint8)
    _, jpeg = cv2.imencode(".jpg", levels, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
