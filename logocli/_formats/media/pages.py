"""The pages of a PDF or a TIFF. Each after the first is named `FILE#page=2` and so on."""

import logging
import math
import os
import re
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image

from logocli._base import PhotoError
from logocli._formats.storage import Location, split_chain

_PAGE = re.compile(r"(.*)#page=([1-9]\d{0,5})", re.DOTALL)
_DPI, _POINTS_PER_INCH = 150, 72
_MAX_PIXELS, _MAX_SIDE = 16e6, 16_000
_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101


def page_name(name: str, page: int) -> str:
    return name if page == 1 else f"{name}#page={page}"


def split_page(location: Location) -> tuple[Location, int]:
    """Split `FILE#page=N` into the file and the page number, from 1. Without a suffix, N is 1."""
    if isinstance(location, Path):
        match = _PAGE.fullmatch(location.name)
        is_page = match and match[1] and not os.path.lexists(location)
        return (location.with_name(match[1]), int(match[2])) if match and is_page else (location, 1)
    inner, container = split_chain(location)
    match = _PAGE.fullmatch(inner)
    return (match[1] + container, int(match[2])) if match else (location, 1)


class Tiff:
    """A TIFF's pages, from 1. `page` seeks in one shared image, and does not decode it."""

    def __init__(self, image: Any) -> None:
        self._image = image
        self._frames = []
        for frame in range(image.n_frames):
            image.seek(frame)
            if not image.tag_v2.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                self._frames.append(frame)
        self._frames = self._frames or [0]

    def __len__(self) -> int:
        return len(self._frames)

    def page(self, number: int) -> Image.Image:
        self._image.seek(self._frames[number - 1])
        return self._image


class Pdf:
    """A PDF's pages, from 1, rendered at 150 dpi but at no more than 16 megapixels."""

    def __init__(self, file: BinaryIO) -> None:
        import pypdfium2

        try:
            self._document = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            is_locked = "password" in str(error).lower()
            raise PhotoError(
                "the PDF needs a password" if is_locked else "the PDF is damaged"
            ) from None
        self._document.init_forms()  # Without this, fields and buttons are left blank.
        self._user_units = _user_units(file)

    def __len__(self) -> int:
        return len(self._document)

    def page(self, number: int) -> Image.Image:
        with closing(self._document[number - 1]) as page:
            width, height = page.get_size()
            scale = self._user_units.get(number, 1) * _DPI / _POINTS_PER_INCH
            limits = math.sqrt(_MAX_PIXELS / (width * height)), _MAX_SIDE / max(width, height)
            return page.render(scale=min(scale, *limits)).to_pil().copy()

    def close(self) -> None:
        self._document.close()


Document = Tiff | Pdf


def _user_units(file: BinaryIO) -> dict[int, float]:
    """Return each page's unit of length, in points. Large drawings set it; PDFium ignores it."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        units = [float(page.user_unit) for page in pypdf.PdfReader(file).pages]
    except Exception:  # PDFium also draws files that are too damaged for pypdf.
        return {}
    return {number: unit for number, unit in enumerate(units, 1) if unit > 0}
