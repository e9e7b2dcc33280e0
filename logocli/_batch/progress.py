"""Progress, on standard error."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(label: str, total: int, shown: bool, unit: str = "photo") -> "tqdm[Any]":
    """Return a bar that clears itself. Outside a terminal it updates every 10 seconds."""
    interval = 0.1 if sys.stderr.isatty() else 10
    return tqdm(
        desc=label, total=total, unit=unit, disable=not shown, leave=False, mininterval=interval
    )
