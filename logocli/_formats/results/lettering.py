"""Captions in any script, from the system's fonts."""

from contextlib import suppress
from functools import cache, lru_cache

import numpy as np
from anyascii import anyascii
from PIL import Image, ImageDraw, ImageFont

from logocli._base import Array

# Pillow looks for these in the font folders of Linux, macOS and Windows.
_FONT_FILES = (
    *("DejaVuSans.ttf", "NotoSansCJK-Regular.ttc", "wqy-zenhei.ttc", "wqy-microhei.ttc"),
    *("Arial Unicode.ttf", "Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc"),
    *("arial.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf"),
)
_NO_LETTER = "\U0010fffd"

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


@lru_cache(maxsize=1024)
def lettering(text: str, size: int) -> Array:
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
