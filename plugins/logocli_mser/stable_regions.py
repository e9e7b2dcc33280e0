"""The initial regions: section 2.1.1 of Aoki et al."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from logocli import Array, Floats, Pixels

BINS = 16
_COLOUR_SIGMA = 40
_CLIP_LIMIT = 16
_SAMPLED_PIXELS = 128


def smooth(pixels: Pixels, diameter: int) -> Array:
    """Return (H, W, 3) pixels with less noise and the same edges."""
    return cv2.bilateralFilter(pixels, diameter, _COLOUR_SIGMA, diameter)


def planes_of(pixels: Array, grey: bool) -> Sequence[Array]:
    """Return the R, G and B planes, or the grey one, each with its histogram equalised."""
    planes = [cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)] if grey else cv2.split(pixels)
    # Without a clip limit, a flat background takes most grey levels and a logo on it is unstable.
    equaliser = cv2.createCLAHE(_CLIP_LIMIT, (1, 1))
    return [equaliser.apply(plane) for plane in planes]


def make_detector(delta: int, min_area: int, max_area: int, max_variation: float) -> Any:
    # OpenCV 5 loses regions at any diversity above 0, so NMS removes duplicates afterwards.
    return cv2.MSER.create(delta, min_area, max(max_area, min_area), max_variation, min_diversity=0)


def histograms(plane: Array, regions: Sequence[Array]) -> Floats:
    """Return (regions, 16) normalised intensity histograms of regions given as (x, y) points.

    Large regions are subsampled.
    """
    samples = [points[:: max(1, len(points) // _SAMPLED_PIXELS)] for points in regions]
    lengths = np.fromiter(map(len, samples), int, len(samples))
    x, y = np.concatenate(samples).T
    cells = np.repeat(np.arange(len(samples)) * BINS, lengths) + plane[y, x] // (256 // BINS)
    counts = np.bincount(cells, minlength=len(samples) * BINS).reshape(-1, BINS)
    return (counts / lengths[:, None]).astype(np.float32)
