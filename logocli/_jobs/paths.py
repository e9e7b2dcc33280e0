"""Paths as callers give them."""

from collections.abc import Iterable
from pathlib import Path

PathLike = Path | str
Paths = PathLike | Iterable[PathLike]


def as_list(given: Paths) -> list[PathLike]:
    return [given] if isinstance(given, str | Path) else list(given)


def as_paths(given: Paths) -> list[Path]:
    return list(map(Path, as_list(given)))


def optional_path(given: PathLike | None) -> Path | None:
    """Return a path that holds in any working folder, as workers elsewhere need."""
    return Path(given).absolute() if given else None
