"""Which parts of a photo the head looks at, and at what size."""

import math
from dataclasses import dataclass

import numpy as np

from logocli_deep.detector.head import PATCH

_MIN_LOGO_SIZE = 18  # The smallest logo, in working pixels, that the head finds reliably.
_MAX_LEVEL_RATIO = 3.5  # The most that one level magnifies the level before.
_OVERLAP = 5 * PATCH  # Holds any logo too small for the level before: over _LEGIBLE * _STEP.
_MAX_UPSCALE = 1.6
_MAX_LENGTH_RATIO = 8  # A strip's length is limited to this many working sizes.


@dataclass(frozen=True)
class Level:
    """The photo at one size, and windows (left, top, right, bottom) that cover it."""

    width: int
    height: int
    windows: list[tuple[int, int, int, int]]


def plan(width: int, height: int, size: int, smallest: int) -> list[Level]:
    """Return the whole photo at about `size` squared, then tiles down to `smallest` logos."""
    scale = min(size / math.sqrt(width * height), size * _MAX_LENGTH_RATIO / max(width, height))
    scale = min(scale, _MAX_UPSCALE)
    whole = _round_to_patches(width * scale), _round_to_patches(height * scale)
    levels = [Level(*whole, [(0, 0, *whole)])]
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


def usual_smallest(width: int, height: int) -> int:
    """Return the smallest logo worth finding: 20 pixels, or more in a picture beyond 1080p."""
    return max(20, round(math.sqrt(width * height) / 80))


def overview(whole: Level, longest: float) -> Level:
    """Return the photo so small that a logo which fills it is no longer than `longest`."""
    scale = 0.85 * longest / max(whole.width, whole.height)
    size = _round_to_patches(whole.width * scale), _round_to_patches(whole.height * scale)
    return Level(*size, [(0, 0, *size)])


def _round_to_patches(length: float) -> int:
    return max(2, round(length / PATCH)) * PATCH


def _spans(length: int, size: int) -> list[tuple[int, int]]:
    count = max(1, round((length - _OVERLAP) / (size - _OVERLAP)))
    span = min(length, math.ceil((_OVERLAP + (length - _OVERLAP) / count) / PATCH) * PATCH)
    return [(int(start), int(start) + span) for start in np.linspace(0, length - span, count)]
