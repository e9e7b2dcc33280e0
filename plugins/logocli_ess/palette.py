"""The 38 colours of Feng et al., "Logo Localization and Recognition Based on Spatial Pyramid
Matching with Color Proportion" (section 3), and the nearest of them to each pixel."""

from functools import cache

import cv2
import numpy as np

from logocli import Array, Pixels

# fmt: off
PALETTE = np.array([
    (38, 57, 36), (44, 63, 38), (54, 81, 70), (64, 51, 44), (42, -40, 24), (64, -44, 22),
    (75, -28, 15), (88, -79, 81), (17, 28, 11), (31, 21, 26), (47, 18, 45), (66, 20, 61),
    (93, -8, 74), (95, -7, 51), (97, -4, 29), (98, -16, 93), (30, 46, -24), (40, 59, -30),
    (52, 48, -19), (68, 31, -13), (52, 58, 17), (65, 40, 20), (74, 27, 12), (88, 15, 10),
    (28, 4, -40), (30, 68, -112), (49, -4, -42), (62, -6, -35), (63, 48, 62), (67, 40, 68),
    (75, 26, 76), (85, 9, 67), (0, 0, 0), (20, 0, 0), (40, 0, 0), (60, 0, 0), (80, 0, 0),
    (100, 0, 0),
], np.float32)
"""The paper's Fig. 1, in true L*a*b* units."""
# fmt: on
COLOURS = len(PALETTE)
DROPPED_BITS = 2
"""The table has one entry for each 4x4x4 block of RGB values, so that it stays in the cache."""

_WEIGHTS = np.array([1, 7, 7], np.float32) / 15


@cache
def colour_table() -> Pixels:
    """Return the number of the nearest colour (eq. 1), indexed by shortened red, green, blue."""
    width = 1 << DROPPED_BITS
    levels = (np.arange(0, 256, width, dtype=np.float32) + (width - 1) / 2) / 255
    cube = np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), axis=-1)
    # From floats OpenCV gives true L*a*b*; from bytes, a scaled and shifted one.
    lab = cv2.cvtColor(cube.reshape(1, -1, 3), cv2.COLOR_RGB2Lab)[0]
    distances = PALETTE**2 @ _WEIGHTS - lab @ (2 * PALETTE * _WEIGHTS).T
    return distances.argmin(axis=1).astype(np.uint8).reshape(cube.shape[:3])


def nearest_colours(pixels: Pixels) -> Array:
    """Return the (height, width) colour numbers of RGB pixels."""
    red, green, blue = np.moveaxis(pixels >> DROPPED_BITS, 2, 0)
    return colour_table()[red, green, blue]
