"""Drawing boxes and score maps."""

import colorsys
import re
import zlib
from collections.abc import Callable

import cv2
import numpy as np
from anyascii import anyascii

from logocli._base.arrays import Array, Pixels
from logocli._base.names import brand_key
from logocli._base.photo import Photo
from logocli._base.regions import TEXT, Regions

_LONGEST_DRAWN = 2400
_WHITE = 255, 255, 255
# OpenCV's fonts have Latin, Greek, Cyrillic, Chinese, Japanese and Korean. The rest is spelt out.
_NO_GLYPH = re.compile(
    r"[^ -\u017f\u0391-\u03c9\u0400-\u045f\u3041-\u30ff\u4e00-\u9fa5\uac00-\ud7a3]"
)


def brand_colour(brand: str) -> tuple[int, int, int]:
    """Return the RGB colour that a brand has in every picture, dark enough for white text."""
    hue = zlib.crc32(brand_key(brand).encode()) / 2**32
    red, green, blue = (round(255 * value) for value in colorsys.hsv_to_rgb(hue, 0.95, 0.68))
    return red, green, blue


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
        colour, name = brand_colour(label), f"{read[:20]}?" if read else label
        text = _NO_GLYPH.sub(lambda found: anyascii(found[0]), f"{name} {score:.2f}")
        # Large captions would hide the neighbours of a small logo.
        size = max(12, min(8 * line, round((box[3] - box[1]) / 3)))
        length, write = _lettering(text, size)
        width, height = length + 2 * line, size * 5 // 4
        x, y = max(0, min(box[0], pixels.shape[1] - width)), max(0, box[1] - height)
        cv2.rectangle(pixels, box[:2], box[2:], colour, line)
        cv2.rectangle(pixels, (x, y), (x + width, y + height), colour, cv2.FILLED)
        write(pixels, (x + line, y + size))
    return pixels


def _lettering(text: str, size: int) -> tuple[int, Callable[[Pixels, tuple[int, int]], object]]:
    """Return a text's width, and a function that writes it from a point on its baseline."""
    if hasattr(cv2, "FontFace"):
        font = cv2.FontFace("sans")
        width = cv2.getTextSize((0, 0), text, (0, 0), font, size)[2]
        return width, lambda pixels, at: cv2.putText(pixels, text, at, _WHITE, font, size)
    # OpenCV 4, the last for Intel Macs with macOS 13, has ASCII alone.
    plain, face, scale = anyascii(text), cv2.FONT_HERSHEY_SIMPLEX, size / 30
    width = cv2.getTextSize(plain, face, scale, 1)[0][0]
    return width, lambda pixels, at: cv2.putText(
        pixels, plain, at, face, scale, _WHITE, 1, cv2.LINE_AA
    )


def draw_map(photo: Photo, scores: Array) -> Array:
    """Return a score map at the photo's shape: white for positive, black for negative."""
    height, width = photo.shrunk(_LONGEST_DRAWN)[0].shape[:2]
    reach = float(np.percentile(np.abs(scores), 99)) or 1.0
    grey = np.clip(127.5 * (1 + scores / reach), 0, 255).astype(np.uint8)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_NEAREST)
