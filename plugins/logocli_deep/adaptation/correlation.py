"""Finding a picture within a photo, by normalised cross-correlation (Lewis, 1995)."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from logocli import Array, Photo, Pixels

_COARSE_AREA, _FINE_AREA = 300, 2500  # The pixels of a template as it is searched for, and checked.
_COARSE_SIDE = 7
_SLACK = 0.15  # How much lower a true match may correlate in the coarse search.
_MOST_PEAKS = 12
_MOST_PIXELS = 2.2e6


def correlation(first: Pixels, second: Pixels) -> float:
    """Return how alike two pictures are, once the second has the size of the first."""
    sized = cv2.resize(second, first.shape[1::-1], interpolation=cv2.INTER_AREA)
    return float(cv2.matchTemplate(first, sized, cv2.TM_CCOEFF_NORMED)[0, 0])


def reduced(pixels: Pixels) -> Pixels:
    """Return a template without the detail that matching does not use."""
    scale = min(1, math.sqrt(_FINE_AREA / (pixels.size / 3)))
    return _resized(pixels, np.array(pixels.shape[1::-1]) * scale)


def matches(
    photo: Photo, template: Pixels, size: Array, least: float
) -> Iterator[tuple[Array, float]]:
    """Yield each box of this `size` in which the photo correlates with the template by `least`."""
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
        if best < least - _SLACK:
            return
        scores[max(y - down, 0) : y + down + 1, max(x - across, 0) : x + across + 1] = 0
        corner = (np.array([x, y]) + np.array(small.shape[::-1]) / 2) / scale - size / 2
        box, score = _checked(photo, template, corner, size, 1.5 / scale + 1)
        if score >= least:
            yield box, score


def _checked(
    photo: Photo, template: Pixels, corner: Array, size: Array, reach: float
) -> tuple[Array, float]:
    """Return the best box within `reach` of a corner, and its correlation in colour."""
    zoom = np.array(template.shape[1::-1]) / size
    low = np.maximum(corner - reach, 0).astype(int)
    high = np.ceil(corner + size + reach).astype(int)
    part = photo.pixels[low[1] : high[1], low[0] : high[0]]
    sides = np.array(part.shape[1::-1])
    window = _resized(part, np.maximum(sides * zoom, template.shape[1::-1]))
    _, score, _, at = cv2.minMaxLoc(cv2.matchTemplate(window, template, cv2.TM_CCOEFF_NORMED))
    seen = window[at[1] : at[1] + len(template), at[0] : at[0] + template.shape[1]]
    # Correlation ignores contrast, and would match a faint reflection or mere noise.
    contrast = min(1, 2 * float(_grey(seen).std() / _grey(template).std()))
    corner = low + np.array(at) * sides / window.shape[1::-1]
    return np.r_[corner, corner + size], score * contrast


def _resized(pixels: Pixels, size: Array) -> Pixels:
    width, height = np.maximum(np.rint(size), 1).astype(int).tolist()
    return Photo(pixels).resized(width, height)


def _grey(pixels: Pixels) -> Array:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
