"""An objectness score, which ranks the regions when a photo has too many."""

import cv2
import numpy as np

from logocli import Array, Floats, box_sides

_OUTWARDS = np.array([-1, -1, 1, 1], np.float32)
_NOISE = 10


class Salience:
    """Scores boxes by edge energy: high inside a logo, and low in the ring around it."""

    def __init__(self, pixels: Array) -> None:
        edges = np.max(cv2.split(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 3)))), 0)
        self._energy = cv2.integral2(edges, sdepth=cv2.CV_32F, sqdepth=cv2.CV_64F)[1]

    def __call__(self, boxes: Floats) -> Array:
        """Return (N,) scores. They also favour large boxes, which are few, and squarish ones."""
        sides = boxes[:, 2:] - boxes[:, :2]
        quarter = box_sides(boxes) * _OUTWARDS / 4
        inside, area = self._sums(boxes + 2 * _OUTWARDS)
        outer, outer_area = self._sums(boxes + 2 * _OUTWARDS + quarter)
        middle, middle_area = self._sums(boxes - quarter)
        ring = (outer - inside) / np.maximum(outer_area - area, 1)
        contrast = (inside / area + _NOISE) / (ring + _NOISE)
        squareness = sides.min(axis=1) / sides.max(axis=1)
        return (
            np.log(contrast**2 * (middle / middle_area + _NOISE) * squareness * np.sqrt(area)) / 2
        )

    def _sums(self, boxes: Array) -> tuple[Array, Array]:
        """Return the edge energy in each box, and its area within the photo."""
        table = self._energy
        limits = np.tile(table.shape[::-1], 2) - 1
        left, top, right, bottom = np.clip(np.rint(boxes), 0, limits).astype(int).T
        sums = table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]
        return sums, np.maximum((right - left) * (bottom - top), 1)
