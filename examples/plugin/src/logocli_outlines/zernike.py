"""A feature: its options fix the length of a row, so they are not tunable."""

from functools import cache

import cv2
import numpy as np
from scipy.special import eval_jacobi

import logocli

_GRID = 32
_WORKING_SIDE = 48
_REACH = 1.9
"""The disc's radius, in root-mean-square distances of the ink from its centre."""


class ZernikeOptions(logocli.Options):
    order: int = logocli.option(12, "The highest order; more tells finer detail.", ge=2, le=20)


class Zernike(logocli.Feature):
    """The shape of the ink, whatever its colour, size or angle.

    Magnitudes of Zernike moments, over a disc about the ink's centre of mass.
    """

    name = "zernike"
    options_type = ZernikeOptions
    options: ZernikeOptions

    def describe(self, photo: logocli.Photo, regions: logocli.Regions) -> logocli.Floats:
        discs = np.array([_centred(_ink(photo, box)).ravel() for box in regions.boxes])
        moments = np.abs(discs @ _basis(self.options.order))
        return (moments / (moments[:, :1] + 1e-6)).astype(np.float32)


def _ink(photo: logocli.Photo, box: logocli.Floats) -> logocli.Array:
    """Return how far each pixel is from the colour around the box, from 0 to 1."""
    margin = 0.05 * (box[2:] - box[:2]).max()
    left, top = np.maximum(np.floor(box[:2] - margin), 0).astype(int)
    right, bottom = np.ceil(box[2:] + margin).astype(int)
    crop = logocli.Photo(photo.pixels[top:bottom, left:right]).shrunk(_WORKING_SIDE)[0]
    ground = np.median(np.vstack([crop[0], crop[-1], crop[:, 0], crop[:, -1]]), axis=0)
    distance = np.linalg.norm(crop - ground, axis=2)
    return np.clip(2 * distance / (distance.max() + 1e-6) - 0.5, 0, 1)


def _centred(ink: logocli.Array) -> logocli.Array:
    """Return the ink on the grid, at a standard place and size."""
    moments = cv2.moments(ink)
    mass = moments["m00"] + 1e-6
    step = 2 * _REACH * np.sqrt((moments["mu20"] + moments["mu02"]) / mass) / _GRID
    left, top = np.array([moments["m10"], moments["m01"]]) / mass - step * (_GRID - 1) / 2
    from_grid = np.array([[step, 0, left], [0, step, top]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(ink, from_grid, (_GRID, _GRID), flags=flags)


@cache
def _basis(order: int) -> logocli.Array:
    """Return the (pixels, moments) Zernike polynomials on the grid."""
    axis = np.linspace(-1, 1, _GRID)
    points = (axis + 1j * axis[:, None]).ravel()
    radius = np.abs(points)
    columns = [
        np.sqrt(n + 1) * points**m * eval_jacobi((n - m) // 2, m, 0, 1 - 2 * radius**2)
        for n in range(order + 1)
        for m in range(n % 2, n + 1, 2)
    ]
    return np.where(radius[:, None] <= 1, np.array(columns).T, 0)
