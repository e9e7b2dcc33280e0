"""Paths as callers give them."""

from collections.abc import Iterable
from pathlib import Path

PathLike = Path | str
Paths = PathLike | Iterable[PathLike]


def as_paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | Path) else [Path(path) for path in given]


def optional_path(given: PathLike | None) -> Path | None:
    return None if given is None else Path(given)
