"""128 SIFT and 38 colour values for each patch of a dense grid (Feng et al., section 4.1).

A patch is centred on a grid cell and is four cells wide. Its 4x4 SIFT bins then lie on the
corners of cells, so each bin is summed once and shared by sixteen patches.
"""

import cv2
import numpy as np
from numba import njit

from logocli import Array, Pixels
from logocli_ess.palette import COLOURS, DROPPED_BITS, colour_table

BINS = 4
DIRECTIONS = 8
SIFT_VALUES = BINS * BINS * DIRECTIONS
PATCH_VALUES = SIFT_VALUES + COLOURS

# Below this mean gradient, in grey levels a pixel, a descriptor fades instead of magnifying noise.
_MIN_GRADIENT = 1.0
_CLIP = 0.2
_OFFSETS = np.arange(BINS) - (BINS - 1) / 2
_WINDOW = np.exp(-(_OFFSETS[:, None] ** 2 + _OFFSETS**2) / (2 * (BINS / 2) ** 2))
_BIN_WEIGHTS = np.repeat(_WINDOW, DIRECTIONS).astype(np.float32)


def dense_patches(pixels: Pixels, step: int, colour: bool = True) -> Pixels:
    """Return (rows, columns, 166) values for RGB pixels whose sides are multiples of `step`.

    Both parts are square roots of proportions, as bytes: SIFT times 512 and colour times 255.
    Without `colour` the last 38 are 0.
    """
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0.6)
    dx, dy = (
        cv2.Sobel(smooth, cv2.CV_32F, *order, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE)
        for order in ((1, 0), (0, 1))
    )
    magnitudes, angles = cv2.cartToPolar(dx, dy)
    rows, columns = pixels.shape[0] // step, pixels.shape[1] // step
    patches = np.zeros((rows, columns, PATCH_VALUES), np.uint8)
    _write_sift(_direction_bins(magnitudes, angles, step), patches)
    if colour:
        _write_colours(np.ascontiguousarray(pixels), colour_table(), step, patches)
    return patches


@njit(cache=True, fastmath=True)
def _direction_bins(magnitudes: Array, angles: Array, step: int) -> Array:
    """Interpolate each gradient into two direction bins at the four corners of its cell."""
    height, width = magnitudes.shape
    bins = np.zeros((height // step + 3, (width // step + 3) * DIRECTIONS), np.float32)
    line = np.empty(bins.shape[1], np.float32)
    shares = ((np.arange(step) + 0.5) / step).astype(np.float32)
    for y in range(height):
        line[:] = 0
        for column in range(width // step):
            for offset in range(step):
                x = np.uint32(column * step + offset)
                direction = angles[y, x] * np.float32(DIRECTIONS / (2 * np.pi))
                lower_bin = np.int32(direction)
                second_vote = magnitudes[y, x] * (direction - np.float32(lower_bin))
                first_vote = magnitudes[y, x] - second_vote
                first = np.uint32((column + 1) * DIRECTIONS + (lower_bin & (DIRECTIONS - 1)))
                second = np.uint32((column + 1) * DIRECTIONS + ((lower_bin + 1) & (DIRECTIONS - 1)))
                right = shares[offset]
                line[first] += first_vote - first_vote * right
                line[second] += second_vote - second_vote * right
                line[first + DIRECTIONS] += first_vote * right
                line[second + DIRECTIONS] += second_vote * right
        lower = shares[y % step] / np.float32(step * step)
        upper = np.float32(1 / (step * step)) - lower
        above, below = bins[y // step + 1], bins[y // step + 2]
        for index in range(len(line)):
            above[index] += line[index] * upper
            below[index] += line[index] * lower
    return bins


@njit(cache=True, fastmath=True, error_model="numpy")
def _write_sift(bins: Array, patches: Array) -> None:
    run = BINS * DIRECTIONS
    values = np.empty(SIFT_VALUES, np.float32)
    for row in range(patches.shape[0]):
        for column in range(patches.shape[1]):
            for line in range(BINS):
                for index in range(run):
                    values[line * run + index] = bins[
                        np.uint32(row + line), np.uint32(column * DIRECTIONS + index)
                    ]
            energy = np.float32(0)
            for index in range(SIFT_VALUES):
                values[index] *= _BIN_WEIGHTS[index]
                energy += values[index] * values[index]
            limit = np.float32(_CLIP) * np.sqrt(energy)
            total = np.float32(0)
            for index in range(SIFT_VALUES):
                values[index] = min(values[index], limit)
                total += values[index]
            gain = np.float32(512**2) / max(total, np.float32(_MIN_GRADIENT * BINS * BINS))
            patch = patches[row, column]
            for index in range(SIFT_VALUES):
                patch[index] = np.int32(min(np.sqrt(values[index] * gain), np.float32(255)))


@njit(cache=True, fastmath=True, error_model="numpy")
def _write_colours(pixels: Array, table: Array, step: int, patches: Array) -> None:
    rows, columns = patches.shape[:2]
    counts = np.zeros((rows + 3, (columns + 3) * COLOURS), np.float32)
    corners = ((np.arange(columns * step) + step // 2) // step + 1) * COLOURS
    for y in range(rows * step):
        line = counts[(y + step // 2) // step + 1]
        for x in range(columns * step):
            red, green, blue = pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2]
            nearest = table[red >> DROPPED_BITS, green >> DROPPED_BITS, blue >> DROPPED_BITS]
            line[np.uint32(corners[x] + nearest)] += 1
    vertical = np.empty(counts.shape[1], np.float32)
    patch_sums = np.empty(columns * COLOURS, np.float32)
    roots = np.empty(columns * COLOURS, np.uint8)
    for row in range(rows):
        tap0, tap1, tap2, tap3 = counts[row], counts[row + 1], counts[row + 2], counts[row + 3]
        for index in range(len(vertical)):
            vertical[index] = tap0[index] + tap1[index] + tap2[index] + tap3[index]
        tap1, tap2, tap3 = (vertical[COLOURS:], vertical[2 * COLOURS :], vertical[3 * COLOURS :])
        for index in range(len(patch_sums)):
            patch_sums[index] = vertical[index] + tap1[index] + tap2[index] + tap3[index]
        for column in range(columns):
            gain = np.float32(255**2 / (_span(row, rows, step) * _span(column, columns, step)))
            histogram = patch_sums[column * COLOURS : (column + 1) * COLOURS]
            for index in range(COLOURS):
                histogram[index] *= gain
        for index in range(len(patch_sums)):
            roots[index] = np.int32(np.sqrt(patch_sums[index]) + np.float32(0.5))
        for column in range(columns):
            for index in range(COLOURS):
                patches[row, column, SIFT_VALUES + index] = roots[
                    np.uint32(column * COLOURS + index)
                ]


@njit(cache=True)
def _span(cell: int, cells: int, step: int) -> int:
    """Return how many pixels of a patch's side lie within the photo."""
    start = (cell - 1) * step - step // 2
    return min(start + BINS * step, cells * step) - max(start, 0)
