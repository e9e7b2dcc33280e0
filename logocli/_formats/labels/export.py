"""Copying photos and frames into a folder of labels, in a form that any labelling tool opens."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PurePosixPath

from PIL import Image

from logocli._base.errors import LogocliError, PhotoError
from logocli._base.photo import Photo
from logocli._formats.media.photos import is_plain, photo_size, read_photo
from logocli._formats.media.video import read_frames
from logocli._formats.results.entries import PhotoResult
from logocli._formats.storage import Location, locate, open_file, without_password

_QUALITY = 95


def export_photos(photos: Sequence[PhotoResult], root: Location, folder: Path) -> list[PhotoResult]:
    """Write each picture below `folder`, and return the entries under their new names.

    Plain JPEG and PNG files are copied. Frames, and photos that a tool might show in another
    way, are saved upright as JPEG.
    """
    exported: list[PhotoResult] = []
    stems: set[str] = set()

    def claim(photo: PhotoResult, size: tuple[int, int], stem: str, suffix: str) -> Path:
        if size != (photo.width, photo.height):
            raise PhotoError("its size has changed")
        # Label files are named by stem, and some disks ignore letter case.
        stem = "/".join(part for part in stem.replace("\\", "_").split("/") if part.strip("."))
        while stem.casefold() in stems:
            stem += "_"
        stems.add(stem.casefold())
        exported.append(replace(photo, name=stem + suffix, timestamp=None, duration=None))
        path = folder / (stem + suffix)
        if not path.resolve().is_relative_to(folder.resolve()):
            raise PhotoError("its name leads out of the folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def save(photo: PhotoResult, picture: Photo, stem: str) -> None:
        path = claim(photo, (picture.width, picture.height), stem, ".jpg")
        Image.fromarray(picture.pixels).save(path, quality=_QUALITY, subsampling=0)

    for name, group in groupby(photos, lambda photo: photo.name):
        location, entries, own = locate(root, name), list(group), PurePosixPath(name)
        stem = name.removesuffix(own.suffix)
        try:
            if entries[0].timestamp is not None:
                frames = read_frames(location, [entry.timestamp or 0 for entry in entries])
                for frame, entry in zip(frames, entries, strict=True):
                    save(entry, frame, f"{stem}-{round(1000 * (entry.timestamp or 0)):08}ms")
            elif is_plain(location):
                target = claim(entries[0], photo_size(location), stem, own.suffix)
                with open_file(location) as source, target.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            else:
                save(entries[0], read_photo(location), stem)
        except PhotoError as error:
            raise LogocliError(
                f"Cannot copy {without_password(location)}: {error}. Restore it, or run "
                "'logocli detect' again."
            ) from None
    return exported
