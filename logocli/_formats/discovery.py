"""Finding the photos under the paths that a user gives."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from logocli._base.errors import LogocliError
from logocli._formats.outputs import OUTPUT_MARKER
from logocli._formats.photos import PHOTO_SUFFIXES


@dataclass(frozen=True)
class Listing:
    """Files as sorted, forward-slash names below one root folder."""

    root: Path
    names: list[str]

    def paths(self) -> Iterator[Path]:
        return (self.root / name for name in self.names)


def find_photos(paths: Sequence[Path]) -> Listing:
    """Return the files given and the photos in the folders given, at any depth."""
    for path in paths:
        if not path.exists():
            raise LogocliError(f"There is no file or folder {path}. Check the path.")
    given = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 Links stay as given.
    root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in given]))
    names = {file.relative_to(root).as_posix() for path in given for file in _files(path)}
    if not names:
        raise LogocliError(
            f"There are no photos in {', '.join(map(str, paths))}. Give a folder that holds "
            "JPEG, PNG or other photos."
        )
    return Listing(root, sorted(names))


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, subfolders, files in os.walk(path):
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".") and not Path(folder, name, OUTPUT_MARKER).exists()
        ]
        for name in files:
            if not name.startswith(".") and Path(name).suffix.lower() in PHOTO_SUFFIXES:
                yield Path(folder, name)
