"""Drawn stadiums: rows of advertising boards in perspective, with people in front."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

import painting
import surfaces
from canvas import Canvas, Count, Kind, Rng, log_uniform
from logocli import Array, box_areas
from marks import Mark

_WHITE, _BLACK = np.full(3, 240.0), np.full(3, 20.0)


class Board(NamedTuple):
    """One advert as it is printed, and the boxes on it: its logo first, then the symbols."""

    pixels: Array
    boxes: list[list[float]]
    name: str
    kind: Kind = Kind.DRAWN


def print_board(mark: Mark, height: int, rng: Rng) -> Board:
    """Return a board of this height that shows the mark."""
    mark_height, mark_width = mark.layers[0].shape
    scale = height * rng.uniform(0.45, 0.9) / mark_height
    size = np.maximum(
        np.array([mark_width * rng.uniform(0.8, 1.35), mark_height]) * scale, 2
    ).astype(int)
    left, top = int(height * log_uniform(0.1, 1.1, rng)), (height - size[1]) // 2
    background = [surfaces.colour(rng), _WHITE, _BLACK][rng.choice(3, p=[0.6, 0.22, 0.18])]
    pixels = np.full((height, size[0] + 2 * left, 3), background, np.float32)
    backdrop = background
    for layer in mark.layers:
        ink = _WHITE if backdrop.mean() < 150 and rng.random() < 0.65 else surfaces.colour(rng)
        while abs(ink.mean() - backdrop.mean()) < 55:
            ink = surfaces.colour(rng)
        mask = cv2.resize(layer, size.tolist(), interpolation=cv2.INTER_AREA) / np.float32(255)
        surfaces.blend(pixels[top : top + size[1], left : left + size[0]], ink, mask)
        backdrop = ink if mask.mean() > 0.55 else backdrop
    boxes = np.array([[0, 0, mark_width, mark_height], *mark.symbols]) * np.tile(
        size / (mark_width, mark_height), 2
    )
    return Board(pixels, (boxes + np.tile([left, top], 2)).tolist(), mark.name)


def cut_out(pixels: Array, boxes: Array, height: int, rng: Rng) -> Board:
    """Return a board of this height that shows the largest logo of a real photo."""
    box = boxes[box_areas(boxes).argmax()]
    margin = (box[3] - box[1]) * rng.uniform(0.05, 0.25)
    bounds = np.clip(box + margin * np.array([-1, -1, 1, 1]), 0, pixels.shape[1::-1] * 2)
    left, top, right, bottom = bounds.astype(int)
    scale = height / (bottom - top)
    size = max(4, round((right - left) * scale)), height
    crop = cv2.resize(pixels[top:bottom, left:right], size, interpolation=cv2.INTER_AREA)
    logo_box = (box - [left, top, left, top]) * scale
    return Board(crop.astype(np.float32), [logo_box.tolist()], "", Kind.REAL)


def add_pitch(canvas: Canvas, rng: Rng) -> None:
    """Cover the lower part with a plain floor and its lines."""
    width, height = canvas.size
    floor = canvas.pixels[int(height * rng.uniform(0, 0.5)) :]
    tone = np.array([70.0, 130, 50]) if rng.random() < 0.35 else surfaces.colour(rng) * 0.7
    floor[:] = tone * (1 + 0.05 * surfaces.noise(floor.shape, 6, rng))[..., None]
    for _ in range(rng.integers(8)):
        start, end = rng.integers((-width, 0), (2 * width, len(floor)), (2, 2)).tolist()
        if rng.random() < 0.2:
            axes = [width // 4, height // 12]
            cv2.ellipse(floor, start, axes, 0, 0, 360, _WHITE.tolist(), 2)
        else:
            cv2.line(floor, start, end, _WHITE.tolist(), int(rng.integers(1, 4)))


def add_boards(canvas: Canvas, make: Callable[[int], Board], min_height: int, rng: Rng) -> None:
    """Fill the picture with rows of boards. `make` takes a height in pixels."""
    top = rng.uniform(-10, 60)
    typical_height = log_uniform(1.2 * min_height, 5 * min_height, rng)
    slope = 0.0
    while top < canvas.size[1] - min_height:
        height = int(np.clip(typical_height * np.exp(rng.normal(0, 0.4)), min_height, 150))
        height = int(rng.uniform(60, 150)) if rng.random() < 0.05 else height
        # Rows often run side by side, as a carpet does under the boards.
        if not slope or rng.random() < 0.45:
            slope = rng.normal(0, rng.choice([0.01, 0.1, 0.4], p=[0.42, 0.33, 0.25]))
        _add_row(canvas, make, top, height, slope, rng)
        top += height * (1 + rng.choice([0.1, 0.7, 2.0])) + rng.uniform(0, 25)


def add_people(canvas: Canvas, count: Count, rng: Rng) -> None:
    """Draw upright figures, which hide parts of what is behind them."""
    mask = np.zeros(canvas.pixels.shape[:2], np.float32)
    for _ in range(count):
        centre = rng.uniform(0, canvas.size)
        person_height = log_uniform(30, 170, rng)
        for offset, radii in (0.3, (0.06, 0.25)), (-0.08, (0.11, 0.2)), (-0.35, (0.055, 0.07)):
            place = (
                (centre + np.array([rng.normal(0, 0.02), offset]) * person_height)
                .astype(int)
                .tolist()
            )
            shape = place, [int(side * person_height) for side in radii], rng.normal(0, 12), 0, 360
            cv2.ellipse(canvas.pixels, *shape, surfaces.colour(rng).tolist(), -1)
            cv2.ellipse(mask, *shape, 1, -1)
    canvas.occlude(mask)


def _add_row(
    canvas: Canvas, make: Callable[[int], Board], top: float, height: int, slope: float, rng: Rng
) -> None:
    # Printed larger than it is seen, so that small lettering keeps its shape.
    printed_height = max(48, height)
    zoom = height / printed_height
    squeeze = rng.choice([1, rng.uniform(0.55, 1), rng.uniform(1.3, 2.2)], p=[0.6, 0.25, 0.15])
    strip_width = canvas.size[0] * rng.choice([1.2, rng.uniform(0.2, 0.9)]) / zoom / squeeze
    boards: list[Board] = []
    while sum(board.pixels.shape[1] for board in boards) < strip_width:
        boards += [make(printed_height)] * rng.choice([1, 2, 3, 8], p=[0.66, 0.2, 0.08, 0.06])
    place_row(canvas, boards, top, height, slope, squeeze, rng)


def place_row(
    canvas: Canvas,
    boards: list[Board],
    top: float,
    height: int,
    slope: float,
    squeeze: float,
    rng: Rng,
) -> None:
    """Show boards side by side at this `height`, with their widths scaled by `squeeze` too."""
    zoom = height / len(boards[0].pixels)
    strip = np.hstack([board.pixels for board in boards])
    blur = max(1, round(0.8 / zoom))
    strip = cv2.blur(strip, (blur * rng.choice([1, 1, 1, 2, 3]), blur)) * rng.uniform(0.6, 1.05)

    length = strip.shape[1] * zoom * squeeze
    taper = np.exp(rng.normal(0, 0.25)) if abs(slope) > 0.05 else 1.0
    left = rng.uniform(*sorted([0, canvas.size[0] - length]))
    right = left + length
    lean = rng.normal(0, 0.1) * height
    first, last = top + slope * (np.array([left, right]) - canvas.size[0] / 2)
    target = [
        [left + lean, first],
        [right + lean, last],
        [right, last + height * taper],
        [left, first + height / taper],
    ]
    corners = painting.warp_corners([0, 0, *strip.shape[1::-1]], np.eye(3))
    homography = cv2.getPerspectiveTransform(corners, np.array(target, np.float32))
    size = canvas.size.tolist()
    mask = cv2.warpPerspective(np.ones(strip.shape[:2], np.float32), homography, size)
    warped = cv2.warpPerspective(strip, homography, size, borderMode=cv2.BORDER_REPLICATE)
    surfaces.blend(canvas.pixels, warped, mask)
    canvas.occlude(mask)
    start = 0
    for board in boards:
        for index, box in enumerate(board.boxes):
            moved = painting.warp_corners(list(np.add(box, [start, 0] * 2)), homography)
            upright = np.r_[moved.min(axis=0) - 1, moved.max(axis=0) + 1]
            canvas.add(
                upright, Kind.SYMBOL if index else board.kind, name=board.name, corners=moved
            )
        start += board.pixels.shape[1]
