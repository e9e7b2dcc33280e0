"""Paths as callers give them."""

from collections.abc import Iterable
from pathlib import Path

PathLike = Path | str
Paths = PathLike | Iterable[PathLike]


def as_paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | Path) else [Path(path) for path in given]


def optional_path(given: PathLike | None) -> Path | None:
    """Return a path that holds in any working folder, as workers elsewhere need."""
    return Path(given).absolute() if given else None
