"""The image pyramid that a network searches, and the tiles of each level."""

import math
from dataclasses import dataclass

import numpy as np

MIN_LOGO_SIZE = 18  # The smallest logo, in working pixels, that the networks find reliably.
_MAX_LEVEL_RATIO = 3.5  # The most that one level magnifies the level before.
MAX_UPSCALE = 1.6
QUICK_SIDE = 960
"""A frame of a video is searched at this many pixels squared, which is 720p."""
_MAX_LENGTH_RATIO = 8  # A strip's length is limited to this many working sizes.


@dataclass(frozen=True)
class Level:
    """The photo at one size, and windows (left, top, right, bottom) that cover it."""

    width: int
    height: int
    windows: list[tuple[int, int, int, int]]


@dataclass(frozen=True)
class Tiling:
    """How one network's windows are cut, in pixels.

    Attributes:
        multiple: Each side of a window is a multiple of this.
        overlap: Over `MIN_LOGO_SIZE * _MAX_LEVEL_RATIO`, so that no small logo is lost at a seam.
    """

    multiple: int
    tile_size: int
    overlap: int

    def plan(self, width: int, height: int, size: int, smallest: float | None) -> list[Level]:
        """Return the whole photo at about `size` squared, then tiled levels.

        They reach logos of `smallest` photo pixels. 0 never tiles; None is 20, more past 1080p.
        """
        side = math.sqrt(width * height)
        if smallest is None:
            smallest = max(20, round(side / 80))
        scale = min(size / side, size * _MAX_LENGTH_RATIO / max(width, height), MAX_UPSCALE)
        levels = [self.untiled(width * scale, height * scale)]
        zoom = min(MIN_LOGO_SIZE / smallest, MAX_UPSCALE) / scale if smallest else 1
        if zoom > 1.3:
            count = math.ceil(math.log(zoom, _MAX_LEVEL_RATIO))
            for level in range(1, count + 1):
                level_width, level_height = (
                    self._rounded(s * scale * zoom ** (level / count)) for s in (width, height)
                )
                windows = [
                    (left, top, right, bottom)
                    for top, bottom in self._spans(level_height)
                    for left, right in self._spans(level_width)
                ]
                levels.append(Level(level_width, level_height, windows))
        return levels

    def untiled(self, width: float, height: float) -> Level:
        size = self._rounded(width), self._rounded(height)
        return Level(*size, [(0, 0, *size)])

    def overview(self, whole: Level, longest: float) -> Level:
        """Return the photo so small that a logo which fills it is no longer than `longest`."""
        scale = 0.85 * longest / max(whole.width, whole.height)
        return self.untiled(whole.width * scale, whole.height * scale)

    def _rounded(self, length: float) -> int:
        return max(2, round(length / self.multiple)) * self.multiple

    def _spans(self, length: int) -> list[tuple[int, int]]:
        count = max(1, round((length - self.overlap) / (self.tile_size - self.overlap)))
        needed = self.overlap + (length - self.overlap) / count
        span = min(length, math.ceil(needed / self.multiple) * self.multiple)
        return [(int(start), int(start) + span) for start in np.linspace(0, length - span, count)]
