"""The spatial pyramid: level l is an l x l grid of half-open cells over a box."""

import numpy as np

from logocli import Array

GridBox = tuple[int, int, int, int]
"""Left, top, right and bottom on a grid of patches; the right and bottom are left out."""


def cell_count(levels: int) -> int:
    return sum(level * level for level in range(1, levels + 1))


def patch_count(box: GridBox) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def on_grid(box: Array, shape: tuple[int, int]) -> GridBox:
    """Return the nearest box of whole cells that holds at least one patch."""
    limits = np.array(shape[::-1])
    low = np.clip(np.rint(box[:2]), 0, limits - 1)
    return tuple(np.append(low, np.clip(np.rint(box[2:]), low + 1, limits)).astype(int).tolist())


def cells_of(box: GridBox, levels: int) -> list[tuple[slice, slice]]:
    """Return each cell's rows and columns, level by level and then row by row."""

    def cuts(low: int, high: int, parts: int) -> list[slice]:
        edges = [low + part * (high - low) // parts for part in range(parts + 1)]
        return [slice(edges[part], edges[part + 1]) for part in range(parts)]

    left, top, right, bottom = box
    return [
        (rows, columns)
        for level in range(1, levels + 1)
        for rows in cuts(top, bottom, level)
        for columns in cuts(left, right, level)
    ]
