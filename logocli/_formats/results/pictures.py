"""Pictures of results: photos with their boxes, crops, and score maps."""

import colorsys
import os
import re
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from logocli._base.arrays import Array
from logocli._base.names import brand_key
from logocli._base.photo import Photo
from logocli._base.regions import TEXT, Regions
from logocli._formats.outputs import digest, replacing
from logocli._formats.results.entries import PhotoResult

_LONGEST_DRAWN = 2400
_LONGEST_NAME = 180


@dataclass(frozen=True)
class PictureFolders:
    """Where a job's pictures go. Each folder mirrors the tree of the photos.

    A `name` here is one that `picture_name` returned.
    """

    draw: Path | None = None
    crops: Path | None = None

    @property
    def folders(self) -> list[Path]:
        """The folders in use, an outer one first."""
        return sorted({folder for folder in (self.draw, self.crops) if folder})

    def write(self, name: str, photo: Photo, regions: Regions) -> None:
        if self.draw:
            _save(draw_regions(photo, regions), self.draw / _jpeg_name(name))
        for box, path in zip(regions.boxes, self._crop_paths(name, regions), strict=False):
            left, top = np.floor(box[:2]).astype(int)
            right, bottom = np.ceil(box[2:]).astype(int)
            _save(Image.fromarray(photo.pixels[top:bottom, left:right]), path)

    def write_map(self, name: str, photo: Photo, title: str, scores: Array) -> None:
        if self.draw:
            _save(draw_map(photo, scores), self.draw / f"{name}.map-{_file_safe(title)}.jpg")

    def paths(self, result: PhotoResult) -> list[Path]:
        """Return the files that `write` makes for a result."""
        name = picture_name(result.name, result.timestamp)
        drawn = [self.draw / _jpeg_name(name)] if self.draw else []
        return drawn + self._crop_paths(name, result.detections)

    def _crop_paths(self, name: str, regions: Regions) -> list[Path]:
        if not self.crops:
            return []
        labels = enumerate(regions.labels, 1)
        return [self.crops / _file_safe(label) / f"{name}.{n}.jpg" for n, label in labels]


def picture_name(name: str, timestamp: float | None) -> str:
    """Return a relative path for a photo's or a frame's pictures, with room for a suffix."""
    if timestamp is not None:
        return f"{name}/{timestamp:09.3f}s"
    folder, slash, own = name.rpartition("/")
    if len(encoded := os.fsencode(own)) > _LONGEST_NAME:
        own = f"{encoded[: _LONGEST_NAME - 20].decode(errors='ignore')}~{digest(own)[:12]}"
    return folder + slash + (own if "." in own else f"{own}.no-suffix")


def brand_colour(brand: str) -> tuple[int, int, int]:
    """Return the RGB colour that a brand has in every picture, dark enough for white text."""
    hue = zlib.crc32(brand_key(brand).encode()) / 2**32
    red, green, blue = (round(255 * value) for value in colorsys.hsv_to_rgb(hue, 0.95, 0.68))
    return red, green, blue


def draw_regions(photo: Photo, regions: Regions) -> Image.Image:
    """Return the photo with each box, its brand and its score."""
    pixels, (x_factor, y_factor) = photo.shrunk(_LONGEST_DRAWN)
    image = Image.fromarray(pixels).copy()
    pen = ImageDraw.Draw(image)
    line = max(2, round(max(image.size) / 350))
    drawn = regions.scaled((1 / x_factor, 1 / y_factor)).best_first()[::-1]
    rows = zip(drawn.boxes.tolist(), drawn.scores, drawn.labels, drawn.column(TEXT), strict=True)
    for box, score, label, read in rows:
        colour = brand_colour(label)
        text = f"{read[:20]}? {score:.2f}" if read and read.isascii() else f"{label} {score:.2f}"
        # Large captions would hide the neighbours of a small logo.
        font = ImageFont.load_default(max(12, min(7 * line, round((box[3] - box[1]) / 3))))
        pen.rectangle(box, outline=colour, width=line)
        *_, width, height = pen.textbbox((2 * line, line), text, font)
        x, y = max(0, min(box[0], image.width - width)), max(0, box[1] - height)
        pen.rectangle((x, y, x + width, y + height), colour)
        pen.text((x + line, y), text, "white", font)
    return image


def draw_map(photo: Photo, scores: Array) -> Image.Image:
    """Return a score map at the photo's shape: white for positive, black for negative."""
    height, width = photo.shrunk(_LONGEST_DRAWN)[0].shape[:2]
    reach = float(np.percentile(np.abs(scores), 99)) or 1.0
    grey = np.clip(127.5 * (1 + scores / reach), 0, 255).astype(np.uint8)
    return Image.fromarray(cv2.resize(grey, (width, height), interpolation=cv2.INTER_NEAREST))


def _jpeg_name(name: str) -> str:
    """Add `.jpg` unless it is the only suffix, so that no two photos get one name."""
    return name if PurePosixPath(name).suffixes == [".jpg"] else f"{name}.jpg"


def _file_safe(label: str) -> str:
    return re.sub(r"[^\w &'+-]", "_", label)[:60].strip() or "_"


def _save(image: Image.Image, path: Path) -> None:
    with replacing(path, "pictures") as temporary:
        image.save(temporary, "JPEG", quality=90)
