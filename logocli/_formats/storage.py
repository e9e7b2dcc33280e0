"""Files on disk or at fsspec URLs."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, BinaryIO

from logocli._base.errors import LogocliError

Location = Path | str
"""A path on disk, or a URL as text."""

_URL = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)
_BLOCK_BYTES = 4 << 20


def as_location(given: Path | str) -> Location:
    return given if isinstance(given, str) and _URL.match(given) else Path(given)


def locate(root: Location, name: str) -> Location:
    """Return the place of a forward-slash name below a folder."""
    return root / name if isinstance(root, Path) else f"{root.removesuffix('/')}/{name}"


def shared_start(paths: Iterable[Sequence[str]]) -> list[str]:
    """Return the steps that all of these paths start with."""
    columns = zip(*paths, strict=False)
    return [column[0] for column in takewhile(lambda steps: len({*steps}) == 1, columns)]


def without_password(location: Location) -> str:
    """Return a location as it may stand in a file or a message."""
    return str(location) if isinstance(location, Path) else re.sub(r"//[^/]*@", "//", location)


def open_file(location: Location) -> BinaryIO:
    if isinstance(location, Path):
        return location.open("rb")
    system, path = file_system(location)
    return system.open(path, "rb", block_size=_BLOCK_BYTES)


def file_system(url: str) -> tuple[Any, str]:
    """Return the fsspec file system of a URL, and the path within it."""
    import fsspec

    try:
        return fsspec.url_to_fs(url)
    except (ImportError, ValueError) as error:
        remedy = "Install logocli's 's3' extra." if url.startswith("s3") else "Check the URL."
        raise LogocliError(f"Cannot open {without_password(url)} ({error}). {remedy}") from None
