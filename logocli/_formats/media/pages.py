"""The pages of a PDF or a TIFF. Each after the first is named `FILE#page=2` and so on."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image

from logocli._base.errors import PhotoError
from logocli._formats.storage import Location, split_chain

_PAGE = re.compile(r"(.*)#page=([1-9]\d{0,5})", re.DOTALL)
_DOTS_AN_INCH, _POINTS_AN_INCH, _MOST_PIXELS = 150, 72, 16e6
_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101


def page_name(name: str, page: int) -> str:
    return name if page == 1 else f"{name}#page={page}"


def split_page(location: Location) -> tuple[Location, int]:
    """Return the file that a page's name stands for, and the page's number."""
    if isinstance(location, Path):
        found = _PAGE.fullmatch(location.name)
        is_page = found and found[1] and not os.path.lexists(location)
        return (location.with_name(found[1]), int(found[2])) if found and is_page else (location, 1)
    inner, container = split_chain(location)
    found = _PAGE.fullmatch(inner)
    return (found[1] + container, int(found[2])) if found else (location, 1)


def tiff_pages(image: Any) -> list[int]:
    """Return the frames of a TIFF that are pages."""
    pages = []
    for frame in range(image.n_frames):
        image.seek(frame)
        if not image.tag_v2.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
            pages.append(frame)
    return pages or [0]


def pdf_page_count(file: BinaryIO) -> int:
    with _document(file) as document:
        return len(document)


def pdf_page(file: BinaryIO, number: int) -> Image.Image:
    """Return a page at 150 dots an inch, or at 16 megapixels if it is a poster."""
    with _document(file) as document:
        if number > len(document):
            raise PhotoError(f"it has no page {number}")
        page = document[number - 1]
        width, height = page.get_size()
        longest = math.sqrt(_MOST_PIXELS / (width * height)), 16_000 / max(width, height)
        return page.render(scale=min(_DOTS_AN_INCH / _POINTS_AN_INCH, *longest)).to_pil().copy()


@contextmanager
def _document(file: BinaryIO) -> Iterator[Any]:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(file)) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        is_locked = "password" in str(error).lower()
        raise PhotoError(
            "the PDF needs a password" if is_locked else "the PDF is damaged"
        ) from None
