"""Finding a picture within a photo, by normalised cross-correlation (Lewis, 1995)."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from logocli._base.arrays import Array, Pixels
from logocli._base.photo import Photo

_COARSE_AREA, _FINE_AREA = 300, 2500  # The pixels of a template as it is searched for, and checked.
_COARSE_SIDE = 7
_SLACK = 0.15  # How much lower a true match may correlate in the coarse search.
_MOST_PEAKS = 12
_MOST_PIXELS = 2.2e6


def correlation(first: Array, second: Array) -> float:
    """Return the correlation of two pictures, from -1 to 1, resizing the second to match."""
    resized = cv2.resize(second, first.shape[1::-1], interpolation=cv2.INTER_AREA)
    return best_match(first, resized)[1]


def best_match(picture: Array, template: Array, penalty: Array | float = 0) -> tuple[Array, float]:
    """Return the (x, y) of the template's top left corner where it fits best, and its score there.

    The score is the correlation less `penalty`, which may have a value for each corner.
    """
    scores = cv2.matchTemplate(picture, template, cv2.TM_CCOEFF_NORMED) - penalty
    y, x = np.unravel_index(scores.argmax(), scores.shape)
    return np.array([x, y]), float(scores[y, x])


def reduce_template(pixels: Pixels) -> Pixels:
    """Return a template without the detail that matching does not use."""
    scale = min(1, math.sqrt(_FINE_AREA / (pixels.size / 3)))
    return _resized(pixels, np.array(pixels.shape[1::-1]) * scale)


def find_template(
    photo: Photo, template: Pixels, size: Array, min_correlation: float
) -> Iterator[tuple[Array, float]]:
    """Search a whole photo, coarse to fine. Yield each match's (4,) box and its correlation.

    `size` is the width and the height, in the photo's pixels, at which to look for the template.
    """
    full = np.array([photo.width, photo.height])
    wanted = max(math.sqrt(_COARSE_AREA / size.prod()), _COARSE_SIDE / size.min())
    wanted = min(wanted, 1, math.sqrt(_MOST_PIXELS / full.prod()))
    scale = 2 ** (math.ceil(2 * math.log2(wanted)) / 2)  # Templates then share a few levels.
    grey = photo.shared(("grey", scale), lambda: _grey(_resized(photo.pixels, full * scale)))
    small = _grey(_resized(template, size * scale))
    if (size > full).any() or min(small.shape) < 3 or small.std() < 4:
        return
    if small.shape[0] > grey.shape[0] or small.shape[1] > grey.shape[1]:
        return
    scores = cv2.matchTemplate(grey, small, cv2.TM_CCOEFF_NORMED)
    down, across = np.array(small.shape) // 2
    for _ in range(_MOST_PEAKS):
        _, best, _, (x, y) = cv2.minMaxLoc(scores)
        if best < min_correlation - _SLACK:
            return
        scores[max(y - down, 0) : y + down + 1, max(x - across, 0) : x + across + 1] = 0
        corner = (np.array([x, y]) + np.array(small.shape[::-1]) / 2) / scale - size / 2
        box, score = _refine(photo, template, corner, size, 1.5 / scale + 1)
        if score >= min_correlation:
            yield box, score


def _refine(
    photo: Photo, template: Pixels, corner: Array, size: Array, reach: float
) -> tuple[Array, float]:
    """Return the best box within `reach` of a corner, and its correlation in colour."""
    zoom = np.array(template.shape[1::-1]) / size
    low = np.maximum(corner - reach, 0).astype(int)
    high = np.ceil(corner + size + reach).astype(int)
    part = photo.pixels[low[1] : high[1], low[0] : high[0]]
    sides = np.array(part.shape[1::-1])
    window = _resized(part, np.maximum(sides * zoom, template.shape[1::-1]))
    at, score = best_match(window, template)
    matched = window[at[1] : at[1] + len(template), at[0] : at[0] + template.shape[1]]
    # Correlation ignores contrast, and would match a faint reflection or mere noise.
    contrast = min(1, 2 * float(_grey(matched).std() / _grey(template).std()))
    corner = low + at * sides / window.shape[1::-1]
    return np.r_[corner, corner + size], score * contrast


def _resized(pixels: Pixels, size: Array) -> Pixels:
    width, height = np.maximum(np.rint(size), 1).astype(int).tolist()
    return Photo(pixels).resized(width, height)


def _grey(pixels: Pixels) -> Array:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
