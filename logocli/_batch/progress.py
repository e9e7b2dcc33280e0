"""Progress, on standard error."""

import sys
from typing import Any

from tqdm import tqdm

_IN_SECONDS = "{l_bar}{bar}| {n:,.0f}/{total:,.0f} s of video, {remaining} left"


def progress_bar(label: str, total: float, shown: bool, unit: str = "photo") -> "tqdm[Any]":
    """Return a bar that clears itself. Outside a terminal it updates every 10 seconds.

    The unit `s` counts seconds of video.
    """
    return tqdm(
        desc=label,
        total=total + 1e-6 if unit == "s" else total,  # Sums in another order round otherwise.
        unit=unit,
        disable=not shown,
        leave=False,
        mininterval=0.1 if sys.stderr.isatty() else 10,
        bar_format=_IN_SECONDS if unit == "s" else None,
        smoothing=0 if unit == "s" else 0.3,  # Segments end in bursts, one from each worker.
    )
