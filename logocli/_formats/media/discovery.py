"""Finding the photos and videos under the paths or URLs that a user gives."""

import os
import posixpath
import stat
import uuid
from collections import Counter, deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from logocli._base import LogocliError, UsageError, split_query
from logocli._formats.media import signatures
from logocli._formats.media.pages import page_name
from logocli._formats.outputs import OUTPUT_MARKER, digest
from logocli._formats.results.entries import Skipped
from logocli._formats.storage import (
    Location,
    as_location,
    describe_error,
    file_system,
    locate,
    shared_start,
    split_chain,
    version_of,
    version_on_disk,
)

_MEDIA_SUFFIXES = {
    *signatures.PHOTO_SUFFIXES,
    *signatures.VIDEO_SUFFIXES,
    *signatures.RAW_SUFFIXES,
    *signatures.UNSUPPORTED_SUFFIXES,
}
# Archivers, network drives and Windows keep thumbnails and deleted files in these.
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "#recycle", "$RECYCLE.BIN", "System Volume Information"}
_VERSION_KEYS = (
    "ETag",
    "etag",
    "generation",
    "mtime",
    "LastModified",
    "last_modified",
    "modify",
    "CRC",
)


class File(NamedTuple):
    """A file below a listing's root.

    Attributes:
        stamp: Changes whenever the content may have.
        url: Its whole URL, if that has a query. A query may hold a token, so `name` never does.
    """

    name: str
    size: int
    stamp: str
    url: str = ""

    def location(self, root: Location, page: int = 1) -> Location:
        return page_name(self.url, page) if self.url else locate(root, page_name(self.name, page))


@dataclass(frozen=True)
class Listing:
    """Files with forward-slash names below one root, sorted.

    Attributes:
        given: The paths that the user gave, as names below the root.
        unreadable: Folders that could not be listed, and files that cannot be opened.
    """

    root: Location
    given: list[str]
    files: list[File]
    unreadable: list[Skipped]

    def locations(self) -> Iterator[Location]:
        return (file.location(self.root) for file in self.files)


def find_media(places: Sequence[Location]) -> Listing:
    """Return the files given, and the photos and videos in the folders given, at any depth."""
    paths = [place for place in places if isinstance(place, Path)]
    if not places or 0 < len(paths) < len(places):
        raise UsageError("Give either paths on disk or URLs; run the two kinds apart.")
    listing = _list_paths(paths) if paths else _list_urls(list(map(str, places)))
    if not (listing.files or listing.unreadable):
        raise LogocliError(
            f"There are no photos in {', '.join(map(str, places))}. Give a folder "
            "that holds JPEG, PNG or other photos, or videos."
        )
    return listing


def walk(top: Path) -> Iterator[tuple[str, os.DirEntry[str] | OSError]]:
    """Yield (relative name, entry) for each visible file below `top`, at any depth.

    An unreadable folder yields (name, error). Links are followed last, no folder is entered twice,
    and logocli's output folders are skipped.
    """
    # A link to a folder above `top` would bring in all of its neighbours.
    visited = {*top.resolve().parents}
    queue = deque([("", top)])
    while queue:
        prefix, folder = queue.popleft()
        if (real := folder.resolve()) in visited:
            continue
        visited.add(real)
        subfolders = []
        try:
            if prefix and (folder / OUTPUT_MARKER).exists():
                continue
            with os.scandir(folder) as entries:
                for entry in entries:
                    if _is_hidden(entry.name):
                        continue
                    if _is_folder(entry):
                        subfolders.append(entry)
                    else:
                        yield prefix + entry.name, entry
        except OSError as error:
            yield prefix.removesuffix("/"), error
        for entry in sorted(subfolders, key=lambda entry: entry.name):
            add = queue.append if entry.is_symlink() else queue.appendleft
            add((f"{prefix}{entry.name}/", Path(entry.path)))


def read_head(entry: os.DirEntry[str]) -> bytes:
    try:
        if entry.is_file():
            with Path(entry).open("rb", buffering=0) as file:
                return file.read(signatures.HEAD_BYTES)
    except OSError:
        pass
    return b""


def _is_media(name: str, head: bytes) -> bool:
    """Return whether a file with an unusual suffix is media, of a supported kind or not."""
    is_media = signatures.is_photo(head) or signatures.is_video(head)
    is_sidecar = signatures.suffix_of(name) in signatures.SIDECAR_SUFFIXES
    return (is_media and not is_sidecar) or signatures.unsupported_reason(name, head) is not None


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _SYSTEM_FOLDERS


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link to itself.
        return False


def _list_paths(paths: Sequence[Path]) -> Listing:
    for path in paths:
        if not path.exists():
            raise LogocliError(f"There is no file or folder {path}. Check the path.")
    given = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 Links stay as given.
    if len({path.anchor.casefold() for path in given}) > 1:
        raise UsageError("These paths are on different drives. Run each drive apart.")
    root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in given]))
    names = [path.relative_to(root).as_posix() for path in given]
    found = (
        item for path, name in zip(given, names, strict=True) for item in _scan_path(path, name)
    )
    return _listing(root, names, found)


def _scan_path(path: Path, name: str) -> Iterator[File | Skipped]:
    if not path.is_dir():
        yield _stat_file(name, path)
        return
    prefix = "" if name == "." else f"{name}/"
    for relative, entry in walk(path):
        if isinstance(entry, OSError):
            folder = (prefix + relative).removesuffix("/") or "."
            yield Skipped(folder, f"the folder cannot be read: {entry.strerror}")
        elif signatures.suffix_of(relative) in _MEDIA_SUFFIXES or _is_media(
            relative, read_head(entry)
        ):
            yield _stat_file(prefix + relative, entry)


def _stat_file(name: str, path: Path | os.DirEntry[str]) -> File | Skipped:
    try:
        status = path.stat()
    except OSError as error:
        return Skipped(name, f"a broken link: {error.strerror}")
    if not stat.S_ISREG(status.st_mode):
        return Skipped(name, "not an ordinary file")
    return File(name, status.st_size, version_on_disk(status))


def _list_urls(urls: Sequence[str]) -> Listing:
    folders = []
    found = []
    given = []
    containers = set()
    for full_url in urls:
        url, container = split_chain(full_url)
        if container and isinstance(archive := as_location(container[2:]), Path):
            container = f"::{archive.absolute()}"  # The results must hold from any folder.
        system, path = file_system(full_url)
        url, query = split_query(url)
        url = url if url.endswith("://") else url.rstrip("/")
        path = path.rstrip("/")
        try:
            system.invalidate_cache()
            is_folder = not query and (not path or system.isdir(path))
            files = (
                list(_scan_url(system, path))
                if is_folder
                else [_remote_file("", system.info(path))]
            )
            # Tar and local listings give only mtime, which copying can preserve.
            if url.lower().startswith("tar://"):
                stamp = version_of(full_url)
                files = [file._replace(stamp=stamp) for file in files]
            elif getattr(system, "local_file", False):
                files = [file._replace(stamp=version_of(Path(path, file.name))) for file in files]
        except Exception as error:  # Each file system has errors of its own.
            raise LogocliError(f"Cannot list {full_url}: {describe_error(error)}") from None
        given.append(url)
        containers.add(container)
        parent = url.rpartition("/")[0] + ("/" if url.count("/") == 2 else "")
        folders.append((url if is_folder else parent).split("/"))
        start = url if url.endswith("://") else f"{url}/"
        found += [file._replace(name=f"{start}{file.name}".rstrip("/") + query) for file in files]
    parts = shared_start(folders)
    root = "/".join(parts) + ("/" if len(parts) == 2 and any(containers) else "")
    if root.count("/") < 2 or len(containers) > 1:
        raise UsageError("These URLs have no folder in common. Run them apart.")
    root_length = len(root) if root.endswith("://") else len(root) + 1
    files = [
        file._replace(name=file.name[root_length:]) for file in _without_queries(found, {*urls})
    ]
    return _listing(root + containers.pop(), [url[root_length:] or "." for url in given], files)


def _without_queries(files: Sequence[File], given: Container[str]) -> Iterator[File]:
    """Strip the query from each URL's name. Names that then collide get a hash of the query."""
    parts = {
        file.name: split_query(file.name)
        for file in files
        if file.name in given or file.name.lower().startswith("http")
    }
    counts = Counter(name for name, _ in parts.values())
    for file in files:
        name, query = parts.get(file.name, (file.name, ""))
        if query:
            tag = digest(query)[:8]
            name = name if counts[name] == 1 else f"{name}~{tag}"
            yield File(name, file.size, f"{file.stamp}.{tag}", file.name)
        else:
            yield file


def _scan_url(system: Any, top: str) -> Iterator[File]:
    details = system.find(top, detail=True)
    output_folders = {
        posixpath.dirname(path) for path in details if path.endswith(f"/{OUTPUT_MARKER}")
    }
    excluded = tuple(f"{folder}/" for folder in output_folders - {top})
    unknown_suffix = {}
    for path, detail in details.items():
        name = path[len(top) :].lstrip("/")
        if path.startswith(excluded) or path.endswith("/") or any(map(_is_hidden, name.split("/"))):
            continue
        if signatures.suffix_of(split_query(path)[0]) in _MEDIA_SUFFIXES:
            yield _remote_file(name, detail)
        elif detail.get("size") != 0:
            unknown_suffix[path] = _remote_file(name, detail)
    heads = (
        system.cat_ranges(list(unknown_suffix), 0, signatures.HEAD_BYTES) if unknown_suffix else []
    )
    for file, head in zip(unknown_suffix.values(), heads, strict=True):
        # A file whose header could not be read is kept, to be processed or reported later.
        if not isinstance(head, bytes) or _is_media(file.name, head):
            yield file


def _remote_file(name: str, detail: Mapping[str, Any]) -> File:
    # Without a version from the server, a random stamp keeps cached results from being reused.
    version = next((detail[key] for key in _VERSION_KEYS if detail.get(key)), None)
    return File(name, detail.get("size") or 0, str(version or uuid.uuid4()))


def _listing(root: Location, given: Iterable[str], found: Iterable[File | Skipped]) -> Listing:
    by_name = {item.name: item for item in found}
    items = [by_name[name] for name in sorted(by_name)]
    files = [item for item in items if isinstance(item, File)]
    return Listing(
        root, sorted({*given}), files, [item for item in items if isinstance(item, Skipped)]
    )
