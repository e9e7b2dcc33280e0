"""Drawing boxes, captions and score maps."""

import colorsys
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache

import cv2
import numpy as np
from anyascii import anyascii
from PIL import Image, ImageDraw, ImageFont

from logocli._base import TEXT, UNKNOWN, Array, Photo, Pixels, Regions, brand_key

HIGHLIGHT = 255, 212, 0
_MAX_SIDE = 2400
# Pillow looks for these in the font folders of Linux, macOS and Windows.
_FONT_FILES = (
    *("DejaVuSans.ttf", "NotoSansCJK-Regular.ttc", "wqy-zenhei.ttc", "wqy-microhei.ttc"),
    *("Arial Unicode.ttf", "Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc"),
    *("arial.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf"),
)
_MISSING_GLYPH = "\U0010fffd"

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def brand_colour(brand: str) -> tuple[int, ...]:
    """Return the RGB colour that a brand has in every picture, dark enough for white text."""
    hue = zlib.crc32(brand_key(brand).encode()) / 2**32
    return tuple(round(255 * value) for value in colorsys.hsv_to_rgb(hue, 0.95, 0.68))


def css_colour(brand: str) -> str:
    """Return `brand_colour` for a page, on which unknown logos are grey."""
    return "#667085" if brand == UNKNOWN else f"#{bytes(brand_colour(brand)).hex()}"


def draw_regions(photo: Photo, regions: Regions, longest: int = _MAX_SIDE) -> Pixels:
    """Return the photo with each box, its brand and its score."""
    pixels, (x_factor, y_factor) = photo.shrunk(longest)
    pixels = pixels.copy()
    thickness = max(2, round(max(pixels.shape) / 450))
    drawn = regions.scaled((1 / x_factor, 1 / y_factor)).best_first()[::-1]
    boxes = drawn.boxes.round().astype(int).tolist()
    outlines = drawn.corners.round().astype(np.int32)
    for box, outline, score, label, text in zip(
        boxes, outlines, drawn.scores, drawn.labels, drawn.column(TEXT), strict=True
    ):
        colour = brand_colour(label)
        name = f"{text[:20]}?" if text and label == UNKNOWN else label
        # Large captions would hide the neighbours of a small logo.
        height = cv2.contourArea(outline) / max(box[2] - box[0], 1)
        size = max(12, min(8 * thickness, round(height / 3)))
        mask = np.pad(_text_mask(f"{name} {score:.2f}", size), ((0, 0), (thickness, thickness)))
        left, top = outline[outline.sum(axis=1).argmin()].tolist()
        x = max(0, min(left, pixels.shape[1] - mask.shape[1]))
        y = max(0, top - len(mask))
        cv2.polylines(pixels, [outline], True, colour, thickness)
        caption = pixels[y : y + len(mask), x : x + mask.shape[1]]
        alpha = mask[: len(caption), : caption.shape[1], None] / 255
        caption[:] = 255 * alpha + np.multiply(colour, 1 - alpha)
    return pixels


def outline_regions(photo: Photo, regions: Regions, longest: int = _MAX_SIDE) -> Pixels:
    """Return the photo with each logo framed a little outside its corners, and no words."""
    pixels, factors = photo.shrunk(longest)
    pixels, thickness = pixels.copy(), max(2, round(max(pixels.shape) / 450))
    corners = regions.corners / factors
    corners += 2 * thickness * np.sign(corners - corners.mean(axis=1, keepdims=True))
    for colour, width in ((20, 20, 20), thickness + 2), (HIGHLIGHT, thickness):
        cv2.polylines(
            pixels, list(corners.round().astype(np.int32)), True, colour, width, cv2.LINE_AA
        )
    return pixels


def text_band(lines: Sequence[str], width: int, height: int, size: int) -> Pixels:
    """Return a dark picture with centred lines of white text, each shrunk until it fits."""
    band, step = np.zeros((height, width), np.uint8), size * 3 // 2
    top = max((height - step * len(lines)) // 2, 0)
    is_ascii = all(map(str.isascii, lines))  # One "€" must not put its line in another font.
    for number, line in enumerate(lines):
        fitting = int(size * min(1, 0.94 * width / _text_mask(line, size, is_ascii).shape[1]))
        mask = _text_mask(line, max(fitting, 6), is_ascii)[:, :width]
        place = band[top + number * step :][: len(mask), (width - mask.shape[1]) // 2 :]
        place[:, : mask.shape[1]] = mask[: len(place)]
    return np.dstack([np.maximum(band, level) for level in (20, 24, 31)])


def draw_map(photo: Photo, scores: Array) -> Array:
    """Return a score map at the photo's shape: white for positive, black for negative."""
    height, width = photo.shrunk(_MAX_SIDE)[0].shape[:2]
    limit = float(np.percentile(np.abs(scores), 99)) or 1.0
    grey = np.clip(127.5 * (1 + scores / limit), 0, 255).astype(np.uint8)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_NEAREST)


@lru_cache(maxsize=1024)
def _text_mask(text: str, size: int, may_be_plain: bool = True) -> Array:
    """Return a line of text as a (height, width) alpha mask, transliterated if no font has it."""
    installed = () if may_be_plain and text.isascii() else _system_fonts(size)
    font: Font | None = next((font for font in installed if _has_glyphs(font, text)), None)
    if font is None:
        font, text = ImageFont.load_default(size), anyascii(text)
    text = " ".join(text.split())
    mask = Image.new("L", (round(font.getlength(text)) + 1, size * 5 // 4))
    ImageDraw.Draw(mask).text((0, size), text, 255, font, anchor="ls")
    return np.asarray(mask)


@cache
def _system_fonts(size: int) -> list[Font]:
    fonts: list[Font] = []
    for name in _FONT_FILES:
        with suppress(OSError):
            fonts.append(ImageFont.truetype(name, size))
    return fonts


def _has_glyphs(font: Font, text: str) -> bool:
    missing = bytes(font.getmask(_MISSING_GLYPH))
    return all(bytes(font.getmask(letter)) != missing for letter in text if not letter.isspace())
