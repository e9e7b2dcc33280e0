"""The pictures of one photo or video, which a worker writes and `PictureFolder` publishes."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from logocli._base import Array, Photo, Regions
from logocli._formats.outputs import digest
from logocli._formats.results.drawing import draw_map, draw_regions
from logocli._formats.scratch import cannot_write

DRAFTS = ".logocli-drafts"
_MAX_NAME_BYTES = 180


def draft_folder(folder: Path, kind: str, source: str) -> Path:
    return folder / DRAFTS / digest([kind, source])[:20]


@dataclass(frozen=True)
class Drafts:
    """The temporary folders for one source's pictures. Each mirrors the tree of the photos."""

    source: str
    draw: Path | None
    crops: Path | None

    @classmethod
    def begin(cls, source: str, draw: Path | None, crops: Path | None) -> "Drafts":
        kinds = {"draw": draw, "crops": crops}
        folders = [folder and draft_folder(folder, kind, source) for kind, folder in kinds.items()]
        for folder in filter(None, folders):
            shutil.rmtree(folder, ignore_errors=True)
        return cls(source, *folders)

    @property
    def video(self) -> Path | None:
        return self.draw and self.draw / f"{_picture_name(self.source, None)}.mp4"

    def write(self, photo: Photo, regions: Regions, timestamp: float | None = None) -> None:
        name = _picture_name(self.source, timestamp)
        if self.draw:
            # `.jpg` is added unless it is the only suffix, so that no two photos get one name.
            file_name = name if PurePosixPath(name).suffixes == [".jpg"] else f"{name}.jpg"
            _save(draw_regions(photo, regions), self.draw / file_name)
        for number, (box, label) in enumerate(zip(regions.boxes, regions.labels, strict=True), 1):
            if self.crops:
                left, top = np.floor(box[:2]).astype(int)
                right, bottom = np.ceil(box[2:]).astype(int)
                path = self.crops / _file_safe(label) / f"{name}.{number}.jpg"
                _save(photo.pixels[top:bottom, left:right], path)

    def write_map(self, photo: Photo, title: str, scores: Array, timestamp: float | None) -> None:
        if self.draw:
            name = f"{_picture_name(self.source, timestamp)}.map-{_file_safe(title)}.jpg"
            _save(draw_map(photo, scores), self.draw / name)


def _picture_name(name: str, timestamp: float | None) -> str:
    """Return a relative path for a photo's or a frame's pictures, with room for a suffix."""
    name = "/".join(part if part.strip(".") else "_" for part in name.split("/"))
    if timestamp is not None:
        return f"{name}/{timestamp:09.3f}s"
    folder, slash, file_name = name.rpartition("/")
    if len(encoded := os.fsencode(file_name)) > _MAX_NAME_BYTES:
        file_name = (
            f"{encoded[: _MAX_NAME_BYTES - 20].decode(errors='ignore')}~{digest(file_name)[:12]}"
        )
    return folder + slash + (file_name if "." in file_name else f"{file_name}.no-suffix")


def _file_safe(label: str) -> str:
    return re.sub(r"[^\w &'+-]", "_", label)[:60].strip() or "_"


def _save(pixels: Array, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path, "JPEG", quality=90)
    except OSError as error:
        raise cannot_write(path, error) from None
