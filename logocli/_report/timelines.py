"""When each brand is on screen, video by video."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logocli._base import UNKNOWN
from logocli._exposure.totals import Totals, table_totals_by_file
from logocli._formats.results.box_table import BoxTable

_TICK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


class Timeline(NamedTuple):
    """One video's named `brands`, most seen first, and the seconds at which its axis has ticks."""

    name: str
    length: float
    brands: dict[str, Totals]
    ticks: range


def timelines(table: BoxTable) -> Iterator[Timeline]:
    by_file = table_totals_by_file(table, np.flatnonzero(table.logos.labels != UNKNOWN))
    frames = (photo for photo in table.photos if photo.timestamp is not None)
    # A video ends with its last frame, whose entry overwrites the others.
    lengths = {frame.name: (frame.timestamp or 0) + (frame.duration or 0) or 1 for frame in frames}
    for name, length in lengths.items():
        hours = 3600 * math.ceil(length / 14400)
        step = next((step for step in _TICK_STEPS if length / step <= 4), hours)
        ranked = sorted(by_file[name].items(), key=lambda pair: (-pair[1].seconds, pair[0]))
        yield Timeline(name, length, dict(ranked), range(0, int(length) + 1, step))
