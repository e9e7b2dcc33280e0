"""Puts a mark on a picture so that it looks printed, stitched, stamped or cast there."""

import cv2
import numpy as np

from logocli import augmentation
from marks import Mark
from surfaces import blend, colour, noise, shifted

_MARGIN = 6


def random_pose(width: int, height: int, size: float, rng: np.random.Generator) -> np.ndarray:
    """Return a homography that shows a rectangle about `size` across, centred on the origin."""
    angle = rng.uniform(-np.pi, np.pi) if rng.random() < 0.15 else rng.normal(0, 0.22)
    stretch = np.exp(rng.normal(0, 0.25))
    shape = augmentation.rotation(angle) @ [[stretch, rng.normal(0, 0.2)], [0, 1 / stretch]]
    corners = augmentation.corners(width, height).astype(np.float32)
    bent = corners - (width / 2, height / 2) + rng.normal(0, 0.05, (4, 2)) * (width, height)
    target = bent @ shape.T * size / np.sqrt(width * height)
    return cv2.getPerspectiveTransform(corners, np.asarray(target, np.float32))


def warp_corners(box: list[float], homography: np.ndarray) -> np.ndarray:
    left, top, right, bottom = box
    corners = np.asarray([[[left, top], [right, top], [right, bottom], [left, bottom]]], np.float32)
    return cv2.perspectiveTransform(corners, homography)[0]


def warped(mark: Mark, size: float, rng: np.random.Generator) -> Mark:
    """Return the mark in a random pose, with float masks and a clear margin."""
    height, width = mark.layers[0].shape
    homography = random_pose(width, height, size, rng)
    corners = warp_corners([0, 0, width, height], homography)
    low = corners.min(axis=0) - _MARGIN
    homography = augmentation.translation(-low) @ homography
    extent = np.asarray(np.minimum(corners.max(axis=0) - low + _MARGIN, 900), np.int32)
    blur = max(1, round(np.sqrt(width * height) / size))

    def warp(mask: np.ndarray) -> np.ndarray:
        smooth = cv2.blur(mask, (blur, blur))
        return (
            np.asarray(cv2.warpPerspective(smooth, homography, extent.tolist()), np.float32) / 255
        )

    layers = [warp(layer) for layer in mark.layers]
    symbols = []
    for box in mark.symbols:
        left, top, right, bottom = (max(0, int(edge)) for edge in box)
        alone = np.zeros_like(mark.layers[0])
        alone[top:bottom, left:right] = np.max(mark.layers, axis=0)[top:bottom, left:right]
        symbols.append(bounds(warp(alone)))
    return Mark(layers, symbols, corners=corners)


def bounds(mask: np.ndarray) -> list[float]:
    left, top, width, height = cv2.boundingRect(np.asarray(mask > 0.25, np.uint8))
    return [left, top, left + width, top + height]


def paint(area: np.ndarray, layers: list[np.ndarray], rng: np.random.Generator) -> None:
    """Paint the layers on `area`, which has their shape, keeping its light and some texture."""
    grey = area.mean(axis=2) + 25
    size = float(np.sqrt(grey.size))
    smooth = cv2.blur(grey, (max(3, int(size / 5)),) * 2)
    light = np.clip(smooth / smooth.mean(), 0.5, 1.4) ** rng.uniform(0.2, 0.9)
    light *= np.clip(grey / smooth, 0.5, 1.5) ** rng.choice([0, 0.15, 0.5])
    light *= 1 + noise(area.shape, size / 2, rng) * rng.choice([0.03, 0.08, 0.22])
    light *= 1 + noise(area.shape, 1.5, rng) * rng.choice([0, 0.03, 0.12])
    depth = max(0.8, size * rng.uniform(0.008, 0.025))
    sun = rng.uniform(0, 2 * np.pi)
    offset = depth * np.cos(sun), depth * np.sin(sun)
    stamped = rng.random() < 0.12 and grey.std() < 22
    raised = stamped or rng.random() < 0.35
    for mask in layers:
        if mask.max() < 0.1:
            continue
        if not stamped:
            ink = _contrasting_colour(np.average(area, (0, 1), np.dstack([mask] * 3)), rng)
            if rng.random() < 0.25:
                rim = cv2.dilate(mask, np.ones((2 * min(4, round(depth)) + 1,) * 2))
                blend(area, colour(rng) * light[..., None], rim)
            blend(area, ink * light[..., None], mask * rng.uniform(0.8, 1))
        if raised:
            soft = cv2.GaussianBlur(mask, (0, 0), depth * 0.6)
            slope = (soft - shifted(soft, *offset))[..., None]
            area += slope * np.where(slope > 0, rng.uniform(40, 110), area * 0.8)


def _contrasting_colour(background: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    min_contrast = rng.choice([35, 70, 110])
    while True:
        ink = colour(rng) * rng.uniform(0.8, 1)
        if np.abs(ink - background).max() > min_contrast:
            return ink
