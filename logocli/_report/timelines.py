"""When each brand is on screen, video by video."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logocli._exposure.totals import Totals, table_totals_by_file
from logocli._report.request import Request

_TICK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


class Timeline(NamedTuple):
    """One video's named `brands`, most seen first, and the seconds at which its axis has ticks."""

    name: str
    length: float
    brands: dict[str, Totals]
    ticks: range


def timelines(request: Request) -> Iterator[Timeline]:
    """Yield those of the videos in which the report's brands appear."""
    figures, table = request.figures, request.figures.valuation.table
    by_file = table_totals_by_file(table, np.flatnonzero(figures.is_own))
    frames = (
        (x for x in table.photos if x.timestamp is not None) if figures.results.is_timed else ()
    )
    # A video ends with its last frame, whose entry overwrites the others.
    lengths = {frame.name: (frame.timestamp or 0) + (frame.duration or 0) or 1 for frame in frames}
    for name, length in lengths.items():
        hours = 3600 * math.ceil(length / 14400)
        step = next((step for step in _TICK_STEPS if length / step <= 4), hours)
        if ranked := sorted(by_file[name].items(), key=lambda pair: (-pair[1].seconds, pair[0])):
            ticks = range(0, int(length) + 1, step)
            yield Timeline(request.file_names[name], length, dict(ranked), ticks)
