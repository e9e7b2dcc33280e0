"""Copying photos and frames into a folder of labels, in a form that any labelling tool opens."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PurePosixPath

from PIL import Image

from logocli._base import LogocliError, PhotoError
from logocli._formats.media.pages import split_page
from logocli._formats.media.photos import is_plain, photo_size
from logocli._formats.media.reading import CHANGED
from logocli._formats.results.entries import PhotoResult, read_again
from logocli._formats.storage import Location, locate, open_file

_JPEG_QUALITY = 95
_UNSAFE_CHARACTERS = re.compile(r"[\\\x00-\x1f\ud800-\udfff]|(?<![^/])\.")


def export_photos(
    photos: Sequence[PhotoResult], root: Location, folder: Path, prefix: str = ""
) -> list[PhotoResult]:
    """Write each picture below `folder`, and return the entries under their new names.

    Plain JPEG and PNG files are copied. Frames, and photos that a tool might show in another
    way, are saved upright as JPEG. Each name gets the `prefix`.
    """
    exported: list[PhotoResult] = []
    stems: set[str] = set()

    def reserve_path(photo: PhotoResult, stem: str, suffix: str) -> Path:
        # Label files are named by stem, some disks ignore letter case, and XML holds only Unicode.
        parts = _UNSAFE_CHARACTERS.sub("_", prefix + stem).split("/")
        stem = "/".join(part.strip() for part in parts if part.strip(". "))
        while stem.casefold() in stems:
            stem += "_"
        stems.add(stem.casefold())
        exported.append(replace(photo, name=stem + suffix, timestamp=None, duration=None))
        path = folder / (stem + suffix)
        if not path.resolve().is_relative_to(folder.resolve()):
            raise PhotoError("its name leads out of the folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    for name, group in groupby(photos, lambda photo: photo.name):
        location = locate(root, name)
        entries = list(group)
        file, page = split_page(name)
        suffix = PurePosixPath(file).suffix
        stem = str(file).removesuffix(suffix) + (f"-page-{page}" if page > 1 else "")
        try:
            if entries[0].timestamp is None and is_plain(location):
                check_unchanged(entries[:1], root)
                with (
                    open_file(location) as source,
                    reserve_path(entries[0], stem, suffix).open("wb") as copy,
                ):
                    shutil.copyfileobj(source, copy)
                continue
            for picture, entry in zip(read_again(entries, location), entries, strict=False):
                time = "" if entry.timestamp is None else f"-{round(1000 * entry.timestamp):08}ms"
                path = reserve_path(entry, stem + time, ".jpg")
                Image.fromarray(picture.pixels).save(path, quality=_JPEG_QUALITY, subsampling=0)
        except PhotoError as error:
            raise _unusable(location, error) from None
    return exported


def check_unchanged(photos: Sequence[PhotoResult], root: Location) -> None:
    """Raise `LogocliError` if a photo or video has changed since these results were made."""
    for photo in {photo.name: photo for photo in photos[::-1]}.values():
        location = locate(root, photo.name)
        try:
            if photo.digest:
                list(read_again([photo], location))
            elif photo.timestamp is None and photo_size(location) != (photo.width, photo.height):
                raise PhotoError(CHANGED)
        except PhotoError as error:
            raise _unusable(location, error) from None


def _unusable(location: Location, error: PhotoError) -> LogocliError:
    return LogocliError(
        f"Cannot use {location}: {error}. Restore it, or run 'logocli detect' again."
    )
