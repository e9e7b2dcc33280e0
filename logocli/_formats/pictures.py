"""Pictures of results: photos with their boxes, crops, and score maps."""

import colorsys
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
from logocli._base.regions import Regions
from logocli._formats.outputs import claim_folder, replacing

_LONGEST_DRAWN = 2400


@dataclass(frozen=True)
class PictureFolders:
    """Where a job's pictures go. Each folder mirrors the tree of the photos."""

    draw: Path | None = None
    crops: Path | None = None

    def claim(self) -> None:
        for folder in filter(None, (self.draw, self.crops)):
            claim_folder(folder)

    def write(self, name: str, photo: Photo, regions: Regions) -> None:
        if self.draw:
            _save(draw_regions(photo, regions), self.draw / _jpeg_name(name))
        if self.crops:
            for number, (box, label) in enumerate(zip(regions.boxes, regions.labels, strict=True)):
                left, top = np.floor(box[:2]).astype(int)
                right, bottom = np.ceil(box[2:]).astype(int)
                crop = Image.fromarray(photo.pixels[top:bottom, left:right])
                _save(crop, self.crops / _file_safe(label) / f"{name}.{number + 1}.jpg")

    def write_map(self, name: str, photo: Photo, title: str, scores: Array) -> None:
        if self.draw:
            _save(draw_map(photo, scores), self.draw / f"{name}.map-{_file_safe(title)}.jpg")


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
    font = ImageFont.load_default(max(12, 7 * line))
    drawn = regions.scaled((1 / x_factor, 1 / y_factor)).best_first()[::-1]
    for box, score, label in zip(drawn.boxes.tolist(), drawn.scores, drawn.labels, strict=True):
        colour, text = brand_colour(label), f"{label} {score:.2f}"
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
    return re.sub(r"[^\w &'+-]", "_", label).strip() or "_"


def _save(image: Image.Image, path: Path) -> None:
    with replacing(path) as temporary:
        image.save(temporary, "JPEG", quality=90)
