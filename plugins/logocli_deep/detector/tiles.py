"""The image pyramid that the head searches, and the tiles of each level."""

import math
from dataclasses import dataclass

import numpy as np

from logocli_deep.detector.head import PATCH

_MIN_LOGO_SIZE = 18  # The smallest logo, in working pixels, that the head finds reliably.
_MAX_LEVEL_RATIO = 3.5  # The most that one level magnifies the level before.
_OVERLAP = 5 * PATCH  # Over _MIN_LOGO_SIZE * _MAX_LEVEL_RATIO: no small logo is lost at a seam.
_MAX_UPSCALE = 1.6
_MAX_LENGTH_RATIO = 8  # A strip's length is limited to this many working sizes.


@dataclass(frozen=True)
class Level:
    """The photo at one size, and windows (left, top, right, bottom) that cover it."""

    width: int
    height: int
    windows: list[tuple[int, int, int, int]]


def plan(width: int, height: int, size: int, smallest: int | None) -> list[Level]:
    """Return the whole photo at about `size` squared, then tiled levels.

    They go down to logos of `smallest` photo pixels. 0 never tiles; None is 20, more past 1080p.
    """
    side = math.sqrt(width * height)
    if smallest is None:
        smallest = max(20, round(side / 80))
    scale = min(size / side, size * _MAX_LENGTH_RATIO / max(width, height), _MAX_UPSCALE)
    levels = [untiled(width * scale, height * scale)]
    zoom = min(_MIN_LOGO_SIZE / smallest, _MAX_UPSCALE) / scale if smallest else 1
    if zoom > 1.3:
        count = math.ceil(math.log(zoom, _MAX_LEVEL_RATIO))
        for level in range(1, count + 1):
            level_width, level_height = (
                _round_to_patches(s * scale * zoom ** (level / count)) for s in (width, height)
            )
            windows = [
                (left, top, right, bottom)
                for top, bottom in _spans(level_height, size)
                for left, right in _spans(level_width, size)
            ]
            levels.append(Level(level_width, level_height, windows))
    return levels


def untiled(width: float, height: float) -> Level:
    size = _round_to_patches(width), _round_to_patches(height)
    return Level(*size, [(0, 0, *size)])


def overview(whole: Level, longest: float) -> Level:
    """Return the photo so small that a logo which fills it is no longer than `longest`."""
    scale = 0.85 * longest / max(whole.width, whole.height)
    return untiled(whole.width * scale, whole.height * scale)


def _round_to_patches(length: float) -> int:
    return max(2, round(length / PATCH)) * PATCH


def _spans(length: int, size: int) -> list[tuple[int, int]]:
    count = max(1, round((length - _OVERLAP) / (size - _OVERLAP)))
    span = min(length, math.ceil((_OVERLAP + (length - _OVERLAP) / count) / PATCH) * PATCH)
    return [(int(start), int(start) + span) for start in np.linspace(0, length - span, count)]
