"""Drawing boxes and score maps."""

import colorsys
import zlib
from contextlib import suppress
from functools import cache, lru_cache

import cv2
import numpy as np
from anyascii import anyascii
from PIL import Image, ImageDraw, ImageFont

from logocli._base import TEXT, Array, Photo, Pixels, Regions, brand_key

_LONGEST_DRAWN = 2400
# Pillow looks for these in the font folders of Linux, macOS and Windows.
_FONT_FILES = (
    *("DejaVuSans.ttf", "NotoSansCJK-Regular.ttc", "wqy-zenhei.ttc", "wqy-microhei.ttc"),
    *("Arial Unicode.ttf", "Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc"),
    *("arial.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf"),
)
_NO_LETTER = "\U0010fffd"

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def brand_colour(brand: str) -> tuple[int, ...]:
    """Return the RGB colour that a brand has in every picture, dark enough for white text."""
    hue = zlib.crc32(brand_key(brand).encode()) / 2**32
    return tuple(round(255 * value) for value in colorsys.hsv_to_rgb(hue, 0.95, 0.68))


def draw_regions(photo: Photo, regions: Regions, longest: int = _LONGEST_DRAWN) -> Pixels:
    """Return the photo with each box, its brand and its score."""
    pixels, (x_factor, y_factor) = photo.shrunk(longest)
    pixels = pixels.copy()
    line = max(2, round(max(pixels.shape) / 450))
    drawn = regions.scaled((1 / x_factor, 1 / y_factor)).best_first()[::-1]
    boxes = drawn.boxes.round().astype(int).tolist()
    for box, score, label, read in zip(
        boxes, drawn.scores, drawn.labels, drawn.column(TEXT), strict=True
    ):
        colour = brand_colour(label)
        name = f"{read[:20]}?" if read else label
        # Large captions would hide the neighbours of a small logo.
        size = max(12, min(8 * line, round((box[3] - box[1]) / 3)))
        ink = np.pad(_lettering(f"{name} {score:.2f}", size), ((0, 0), (line, line)))
        x, y = max(0, min(box[0], pixels.shape[1] - ink.shape[1])), max(0, box[1] - len(ink))
        cv2.rectangle(pixels, box[:2], box[2:], colour, line)
        plate = pixels[y : y + len(ink), x : x + ink.shape[1]]
        alpha = ink[: len(plate), : plate.shape[1], None] / 255
        plate[:] = 255 * alpha + np.multiply(colour, 1 - alpha)
    return pixels


def draw_map(photo: Photo, scores: Array) -> Array:
    """Return a score map at the photo's shape: white for positive, black for negative."""
    height, width = photo.shrunk(_LONGEST_DRAWN)[0].shape[:2]
    reach = float(np.percentile(np.abs(scores), 99)) or 1.0
    grey = np.clip(127.5 * (1 + scores / reach), 0, 255).astype(np.uint8)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_NEAREST)


@lru_cache(maxsize=1024)
def _lettering(text: str, size: int) -> Array:
    """Return a line of text as an alpha mask. If no font has it all, it is in Latin letters."""
    installed = () if text.isascii() else _installed(size)
    font: Font | None = next((own for own in installed if _has_letters(own, text)), None)
    if font is None:
        font, text = ImageFont.load_default(size), anyascii(text)
    text = " ".join(text.split())
    mask = Image.new("L", (round(font.getlength(text)) + 1, size * 5 // 4))
    ImageDraw.Draw(mask).text((0, size), text, 255, font, anchor="ls")
    return np.asarray(mask)


@cache
def _installed(size: int) -> list[Font]:
    fonts: list[Font] = []
    for name in _FONT_FILES:
        with suppress(OSError):
            fonts.append(ImageFont.truetype(name, size))
    return fonts


def _has_letters(font: Font, text: str) -> bool:
    missing = bytes(font.getmask(_NO_LETTER))
    return all(bytes(font.getmask(letter)) != missing for letter in text if not letter.isspace())
