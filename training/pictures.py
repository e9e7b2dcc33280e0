"""The proposer's training pictures, as they are cached, and random crops of them."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from canvas import Canvas, Kind, Rng, log_uniform
from logocli import Array, Pixels, augmentation


@dataclass(frozen=True)
class Picture:
    """A picture with its labels.

    Attributes:
        table: Its boxes, as `Canvas.table` has them.
        text: The OCR detector's text map, from 0 to 255, at half the size of `pixels`.
        weight: Its sampling weight.
    """

    pixels: Pixels
    table: Array
    text: Array
    weight: float = 1

    @property
    def logos(self) -> Array:
        """The (N, 4) boxes of its whole logos."""
        return self.table[self.table[:, 4] <= Kind.DRAWN, :4]


def read_pictures(cache: Path, source: str) -> list[Picture]:
    files = sorted(cache.glob(f"{source}-*.pickle"))
    return [picture for file in files for picture in pickle.loads(file.read_bytes())]


def paste_crop(
    canvas: Canvas,
    picture: Picture,
    window: tuple[int, int, int, int],
    scale: float,
    rng: Rng,
    logo: Array | None = None,
    turn: float = 0,
) -> Array:
    """Fill a window of the canvas with a random part of a picture, and return its text map.

    Args:
        logo: A box that should be in view.
        turn: The deviation of the rotation, in radians.
    """
    left, top, right, bottom = window
    extent, size = np.array([right - left, bottom - top]), np.array(picture.pixels.shape[1::-1])
    scales = scale * np.exp(rng.normal(0, 0.12) * np.array([1, -1]))
    half = extent / 2 / scales
    centre = rng.uniform(0, 1, 2) * size
    if logo is not None:
        room = np.maximum(half - (logo[2:] - logo[:2]) / 2, 0)
        centre = (logo[:2] + logo[2:]) / 2 + rng.uniform(-1, 1, 2) * room
    centre = np.where(size > 2 * half, np.clip(centre, half, size - half), size / 2)
    linear = np.eye(3)
    linear[:2, :2] = augmentation.rotation(rng.normal(0, turn)) @ np.diag(scales)
    homography = augmentation.translation(extent / 2) @ linear @ augmentation.translation(-centre)
    canvas.pixels[top:bottom, left:right] = _warp(picture.pixels, homography, extent, scale)
    canvas.add_warped(picture.table, augmentation.translation((left, top)) @ homography, window)
    halving = np.diag([0.5, 0.5, 1])
    text_homography = halving @ homography @ np.linalg.inv(halving)
    return _warp(picture.text, text_homography, extent // 2, scale)


def degrade(pixels: Array, rng: Rng) -> Array:
    """Change the colours, so that none stands for a logo, and sometimes blur."""
    mixing = np.eye(3)[rng.permutation(3) if rng.random() < 0.3 else np.arange(3)]
    saturation = rng.uniform(0.4, 1.25)
    mixing = saturation * mixing + (1 - saturation) / 3
    contrast = rng.uniform(0.6, 1.2) * (-1 if rng.random() < 0.04 else 1)
    offset = 114 * (1 - contrast) + rng.normal(0, 18)
    pixels = cv2.transform(pixels, np.hstack([mixing * contrast, np.full((3, 1), offset)]))
    if rng.random() < 0.2:
        along = log_uniform(0.4, 2.8, rng)  # A camera pans sideways.
        pixels = cv2.GaussianBlur(pixels, (0, 0), along, sigmaY=rng.uniform(0.3, 1))
    return pixels


def _warp(pixels: Array, homography: Array, extent: Array, scale: float) -> Array:
    if scale < 0.7:  # A warp does not average.
        pixels = cv2.blur(pixels, (2 * int(0.5 / scale + 0.3) + 1,) * 2)
    # Boxes count from a pixel's corner, and OpenCV from its centre.
    centred = augmentation.translation((-0.5, -0.5)) @ homography
    centred = centred @ augmentation.translation((0.5, 0.5))
    grey = (114,) * 3 if pixels.ndim == 3 else (0,)
    return cv2.warpAffine(pixels, centred[:2], extent.tolist(), borderValue=grey)
