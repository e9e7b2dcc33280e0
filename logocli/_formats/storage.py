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

from logocli._base import LogocliError, redacted, split_query

Location = Path | str
"""A path on disk, or a URL as text."""

_URL = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)
_ARCHIVES = "zip://", "tar://"
_OUTER_URL = re.compile(f"::{_URL.pattern}", re.IGNORECASE)
_BLOCK_BYTES = 4 << 20


def as_location(given: Path | str) -> Location:
    return given if isinstance(given, str) and _URL.match(given) else Path(given)


def locate(root: Location, name: str) -> Location:
    """Return the path or URL of `name`, a POSIX path relative to `root`."""
    if isinstance(root, Path):
        return root / name
    inner, container = split_chain(root)
    folder, query = split_query(inner)
    return f"{folder if folder.endswith('/') else folder + '/'}{name}{query}{container}"


def split_chain(url: str) -> tuple[str, str]:
    """Split an archive URL, `zip://photos::s3://bucket/all.zip`, just before its `::`.

    Any other URL gives `(url, "")`, since a `::` there is part of a name.
    """
    if not url.lower().startswith(_ARCHIVES):
        return url, ""
    outer = _OUTER_URL.search(url)
    start = outer.start() if outer else url.rfind("::")
    return (url[:start], url[start:]) if start > 0 else (url, "")


def relative_name(path: Path, start: Path) -> str:
    """Return `path` relative to `start`, in POSIX form; absolute if it is on another drive."""
    path, start = path.resolve(), start.resolve()
    return (path if path.anchor != start.anchor else Path(os.path.relpath(path, start))).as_posix()


def shared_start(paths: Iterable[Sequence[str]]) -> list[str]:
    """Return the longest common prefix of paths, each given as a list of components."""
    columns = zip(*paths, strict=False)
    return [column[0] for column in takewhile(lambda parts: len({*parts}) == 1, columns)]


def shown(location: Location) -> str:
    """Return a location as text that is safe to store: a URL loses its password and query."""
    return str(location) if isinstance(location, Path) else redacted(location)


def canonical_name(location: Location) -> str:
    """Return one name for a file, however it is reached. An archive counts as a folder."""
    if isinstance(location, Path):
        return (_real_folder(location.absolute().parent) / location.name).as_posix()
    inner, container = split_chain(location)
    protocol, _, path = inner.partition("://")
    if container:
        return f"{canonical_name(as_location(container[2:]))}/{path}"
    return canonical_name(Path(path)) if protocol.lower() == "file" else redacted(location)


@lru_cache(maxsize=64)
def _real_folder(folder: Path) -> Path:
    return folder.resolve()


def file_name_of(location: Location) -> str:
    """Return the last component of a path or of a URL's path."""
    if isinstance(location, Path):
        return location.name
    return split_query(split_chain(location)[0])[0].rpartition("/")[2]


def open_file(location: Location) -> BinaryIO:
    if isinstance(location, Path):
        return location.open("rb")
    system, path = file_system(location)
    return system.open(path, "rb", block_size=_BLOCK_BYTES)


def version_of(location: Location) -> str:
    """Return a token that changes whenever a file's content may have changed."""
    if isinstance(location, Path):
        return version_on_disk(location.stat())
    if container := split_chain(location)[1]:
        return version_of(as_location(container[2:]))
    system, path = file_system(location)
    is_on_disk = getattr(system, "local_file", False)
    return version_on_disk(Path(path).stat()) if is_on_disk else system.ukey(path)


def version_on_disk(status: os.stat_result) -> str:
    # Copying can preserve the time of modification, but not the time of change.
    return f"{status.st_mtime_ns:x}.{status.st_ctime_ns:x}"


def file_system(url: str) -> tuple[Any, str]:
    """Return the fsspec file system of a URL, and the path within it."""
    import fsspec

    inner, container = split_chain(url)
    protocol, _, path = inner.partition("://")
    protocol = protocol.lower()
    if protocol not in fsspec.available_protocols():
        raise LogocliError(
            f"Cannot open {url}: no file system is called '{protocol}'. Check the URL."
        )
    try:
        if inner.lower().startswith(_ARCHIVES):
            if not container:
                raise ValueError(f"write it as {protocol}://FOLDER::ARCHIVE")
            location = as_location(container[2:])
            archive, prefix = _opened_archive(protocol, location, version_of(location))
            return archive, prefix + path
        # `fsspec.url_to_fs` would take a :: within a name for a chain of URLs.
        system_class = fsspec.get_filesystem_class(protocol)
        return system_class(
            **system_class._get_kwargs_from_urls(url)
        ), system_class._strip_protocol(url)
    except ImportError as error:
        cause = (
            "it needs logocli's 's3' extra. Install that" if protocol in ("s3", "s3a") else error
        )
        raise LogocliError(f"Cannot open {url}: {str(cause).rstrip('.')}.") from None
    except (OSError, ValueError, BadZipFile, TarError) as error:
        raise LogocliError(f"Cannot open {url}: {describe_error(error)}") from None


def describe_error(error: Exception) -> str:
    """Return why a file system failed, and what to do about it."""
    if isinstance(error, FileNotFoundError):
        return "nothing is there. Check the URL."
    if isinstance(error, PermissionError):
        return f"access is refused ({error}). Check the credentials."
    return f"{str(error).rstrip('.') or type(error).__name__}."


@lru_cache(maxsize=2)
def _opened_archive(protocol: str, location: Location, version: object) -> tuple[Any, str]:
    """Return an archive's file system, and the prefix of all its member names.

    Cached by `version`, since reading the index for each photo would take quadratic time.
    """
    import fsspec

    archive = fsspec.filesystem(protocol, fo=open_file(location), skip_instance_cache=True)
    # `tar cf photos.tar .` puts ./ before every name.
    return archive, "./" if archive.ls("", detail=False) == ["."] else ""
