"""Files on disk or at fsspec URLs."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from tarfile import TarError
from typing import Any, BinaryIO
from zipfile import BadZipFile

from logocli._base.errors import LogocliError

Location = Path | str
"""A path on disk, or a URL as text."""

_URL = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)
_ARCHIVES = "zip://", "tar://"
_OUTER_URL = re.compile(f"::{_URL.pattern}", re.IGNORECASE)
_EXTRAS = {"s3": "s3", "s3a": "s3"}
_BLOCK_BYTES = 4 << 20


def as_location(given: Path | str) -> Location:
    return given if isinstance(given, str) and _URL.match(given) else Path(given)


def locate(root: Location, name: str) -> Location:
    """Return the place of a forward-slash name below a folder."""
    if isinstance(root, Path):
        return root / name
    inner, container = split_chain(root)
    return f"{inner if inner.endswith('/') else inner + '/'}{name}{container}"


def split_chain(url: str) -> tuple[str, str]:
    """Part `zip://photos::s3://bucket/all.zip` before its `::`. Elsewhere, that is in a name."""
    if not url.lower().startswith(_ARCHIVES):
        return url, ""
    outer = _OUTER_URL.search(url)
    start = outer.start() if outer else url.rfind("::")
    return (url[:start], url[start:]) if start > 0 else (url, "")


def relative_name(path: Path, start: Path) -> str:
    """Return the way from a folder to a file or, from another drive, the file's whole path."""
    path, start = path.resolve(), start.resolve()
    return (path if path.anchor != start.anchor else Path(os.path.relpath(path, start))).as_posix()


def shared_start(paths: Iterable[Sequence[str]]) -> list[str]:
    """Return the steps that all of these paths start with."""
    columns = zip(*paths, strict=False)
    return [column[0] for column in takewhile(lambda steps: len({*steps}) == 1, columns)]


def without_password(location: Location) -> str:
    """Return a location as it may stand in a file or a message."""
    return (
        str(location)
        if isinstance(location, Path)
        else re.sub(r"(?<!zip:)(?<!tar:)//[^/]*@", "//", location)
    )


def open_file(location: Location) -> BinaryIO:
    if isinstance(location, Path):
        return location.open("rb")
    system, path = file_system(location)
    return system.open(path, "rb", block_size=_BLOCK_BYTES)


def file_system(url: str) -> tuple[Any, str]:
    """Return the fsspec file system of a URL, and the path within it."""
    import fsspec

    inner, container = split_chain(url)
    protocol, _, path = inner.partition("://")
    protocol, shown = protocol.lower(), without_password(url)
    if protocol not in fsspec.available_protocols():
        raise LogocliError(
            f"Cannot open {shown}: no file system is called '{protocol}'. Check the URL."
        )
    try:
        if inner.lower().startswith(_ARCHIVES):
            if not container:
                raise ValueError(f"write it as {protocol}://FOLDER::ARCHIVE")
            return _archive(protocol, container[2:]), path
        # `fsspec.url_to_fs` would take a :: within a name for a chain of URLs.
        kind = fsspec.get_filesystem_class(protocol)
        return kind(**kind._get_kwargs_from_urls(url)), kind._strip_protocol(url)
    except ImportError as error:
        extra = _EXTRAS.get(protocol)
        cause = f"it needs logocli's '{extra}' extra. Install that" if extra else error
        raise LogocliError(f"Cannot open {shown}: {str(cause).rstrip('.')}.") from None
    except (OSError, ValueError, BadZipFile, TarError) as error:
        raise LogocliError(f"Cannot open {shown}: {cause_of(error)}") from None


def cause_of(error: Exception) -> str:
    """Return why a file system failed, and what to do about it."""
    if isinstance(error, FileNotFoundError):
        return "nothing is there. Check the URL."
    if isinstance(error, PermissionError):
        return f"access is refused ({error}). Check the credentials."
    return f"{str(error).rstrip('.') or type(error).__name__}."


def _archive(protocol: str, place: str) -> Any:
    location = as_location(place)
    system, path = (None, "") if isinstance(location, Path) else file_system(location)
    version = system.ukey(path) if system else Path(place).stat().st_ctime_ns
    return _opened_archive(protocol, location, version)


@lru_cache(maxsize=2)
def _opened_archive(protocol: str, location: Location, version: object) -> Any:
    """Reading its index again for each photo would take time in the square of their number."""
    import fsspec

    return fsspec.filesystem(protocol, fo=open_file(location), skip_instance_cache=True)
