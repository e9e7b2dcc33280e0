"""The proposer's training batches: random crops of the cached pictures, with their targets."""

from pathlib import Path

import numpy as np

from canvas import Canvas, Kind, Rng, log_uniform
from logocli import Array, box_areas
from logocli_deep.detector.mobilenet import CELL, TEXT_CELL
from pictures import Picture, degrade, paste_crop, read_pictures

SIDE = 288
GRID = SIDE // CELL
MIN_LOGO_SIZE, MAX_LOGO_LENGTH = 12, 260  # The root of a box's area; its longer side.
CENTERNESS = 0
WEIGHT = 1
DISTANCES = slice(2, 6)
MAY_BE_UNLABELLED = 6
TRUST = 7
OFFSETS = slice(8, 16)
_CENTRES = np.arange(GRID, dtype=np.float32) + 0.5
_KIND_WEIGHTS = {Kind.REAL: 1.6, Kind.DRAWN: 1.0, Kind.SYMBOL: 0.7}
_SHARES = {"photo": 0.44, "scene": 0.44, "frame": 0.1, "plain": 0.02}

Window = tuple[int, int, int, int]


class Batches:
    def __init__(self, cache: Path) -> None:
        self._pictures = {source: read_pictures(cache, source) for source in _SHARES}
        weights = np.cumsum([picture.weight for picture in self._pictures["photo"]])
        self._photo_quantiles = weights / weights[-1]

    def draw(self, size: int, rng: Rng) -> tuple[Array, Array, Array]:
        """Return (size, SIDE, SIDE, 3) pixels, `targets`, and text maps from 0 to 255."""
        crops = [self._crop(rng) for _ in range(size)]
        pixels = np.stack([degrade(canvas.pixels, rng) for canvas, _ in crops])
        maps = np.stack([targets(canvas.table) for canvas, _ in crops]).astype(np.float16)
        return pixels, maps, np.stack([text for _, text in crops])

    def _crop(self, rng: Rng) -> tuple[Canvas, Array]:
        canvas = Canvas(np.empty((SIDE, SIDE, 3), np.uint8))
        text = np.empty((SIDE // TEXT_CELL,) * 2, np.uint8)
        source = str(rng.choice(list(_SHARES), p=list(_SHARES.values())))
        windows = [(0, 0, SIDE, SIDE)]
        if source == "photo" and rng.random() < 0.45:  # Small logos need few pixels around them.
            x, y = (2 * rng.integers(int(SIDE * 0.18), int(SIDE * 0.32), 2)).tolist()
            windows = [(0, 0, x, y), (x, 0, SIDE, y), (0, y, x, SIDE), (x, y, SIDE, SIDE)]
        for window in windows:
            left, top, right, bottom = (edge // TEXT_CELL for edge in window)
            text[top:bottom, left:right] = self._fill(canvas, source, window, rng)
        return canvas, text

    def _fill(self, canvas: Canvas, source: str, window: Window, rng: Rng) -> Array:
        pictures = self._pictures[source]
        if source == "photo":
            picture = pictures[np.searchsorted(self._photo_quantiles, rng.random())]
            return _paste_photo(canvas, picture, window, rng)
        picture = pictures[rng.integers(len(pictures))]
        if source == "frame" and len(picture.logos) and rng.random() < 0.7:
            logo = rng.choice(picture.logos)
            return paste_crop(canvas, picture, window, log_uniform(0.9, 2.4, rng), rng, logo, 0.05)
        return paste_crop(canvas, picture, window, log_uniform(0.78, 1.3, rng), rng)


def _paste_photo(canvas: Canvas, picture: Picture, window: Window, rng: Rng) -> Array:
    """Show one of a photo's logos at a random size."""
    logo = rng.choice(picture.logos) if len(picture.logos) else np.array([0, 0, 99, 99])
    sides, room = logo[2:] - logo[:2], np.subtract(window[2:], window[:2])
    largest = min((0.92 * room / sides).min(), 2.0)
    smallest = max(1.2 * MIN_LOGO_SIZE / np.sqrt(sides.prod()), 0.1)
    if rng.random() < 0.8:  # Otherwise grey shows around the photo.
        smallest = max(smallest, 0.8 * (room / picture.pixels.shape[1::-1]).max())
    scale = log_uniform(min(smallest, 0.8 * largest), largest, rng)
    turn = rng.choice([0, 0.15, 0.7], p=[0.5, 0.4, 0.1])
    return paste_crop(canvas, picture, window, scale, rng, logo, turn)


def targets(table: Array) -> Array:
    """Return (2, 16, GRID, GRID) targets for whole logos and for symbols, from a `Canvas.table`.

    The channels are named at the top of this file. `DISTANCES` are in cells.
    """
    maps = np.zeros((2, 16, GRID, GRID), np.float32)
    maps[:, WEIGHT] = 1
    edges, kinds = table[:, :4] / CELL, table[:, 4]
    kinds = np.where(box_areas(table) < (0.7 * MIN_LOGO_SIZE) ** 2, Kind.IGNORED, kinds)
    for box, kind in zip(edges, kinds, strict=True):
        if kind in (Kind.REAL, Kind.IGNORED):  # Nobody has marked the symbols within real logos.
            maps[int(kind == Kind.REAL) :, WEIGHT, *_cells(box)] = 0
        elif kind == Kind.PARTLY_LABELLED:
            maps[:, MAY_BE_UNLABELLED, *_cells(box)] = 1
    # A wall of boards should not drown the one logo of a real photo.
    crowding = min(1, (6 / max(int(np.sum(kinds <= Kind.DRAWN)), 1)) ** 0.6)
    for index in np.argsort(-box_areas(edges)):
        if kinds[index] < Kind.IGNORED:
            weight = crowding * _KIND_WEIGHTS[Kind(int(kinds[index]))]
            _assign(maps[int(kinds[index] == Kind.SYMBOL)], edges[index], table[index, 5:], weight)
    return maps


def _assign(maps: Array, box: Array, shape: Array, weight: float) -> None:
    """Write one logo's targets into its cells. `shape` is its trust and its corners' offsets."""
    rows, columns = _cells(box + np.array([-0.3, -0.3, 0.3, 0.3]))
    x, y = np.meshgrid(_CENTRES[columns], _CENTRES[rows])
    if not x.size:
        return
    sides = box[2:] - box[:2]
    corners = (np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) + shape[1:].reshape(4, 2)) * sides
    # The Gaussian is turned with the logo, so that two slanted boards keep their own cells.
    corners -= corners.mean(axis=0)
    covariance = 0.02 * corners.T @ corners + 0.2 * np.eye(2)
    offsets = np.dstack([x, y]) - (box[:2] + box[2:]) / 2
    centerness = np.exp(-np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=2) / 2)
    centerness = np.minimum(1, 1.25 * centerness / centerness.max())
    # A large logo covers many cells, but should count little more than a small one.
    weight *= (6 / centerness.sum()) ** 0.75
    distances = np.maximum([x - box[0], y - box[1], box[2] - x, box[3] - y], 0.05)
    constants = np.multiply.outer([0, *shape], np.ones_like(x))
    values = np.concatenate([[centerness, np.full_like(x, weight)], distances, constants])
    is_closer = centerness >= maps[CENTERNESS, rows, columns]
    maps[:, rows, columns] = np.where(is_closer, values, maps[:, rows, columns])


def _cells(box: Array) -> tuple[slice, slice]:
    left, top, right, bottom = np.rint(box).astype(int).clip(0)
    return slice(top, bottom), slice(left, right)
