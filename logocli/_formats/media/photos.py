"""Decoding photos."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from logocli._base import LogocliError, Photo, PhotoError
from logocli._formats.media import pages, signatures
from logocli._formats.media.colours import rgb_converter
from logocli._formats.storage import Location, as_location, file_name_of, open_file, version_of

MAX_MEGAPIXELS = 200.0

# Converting a strip at a time keeps a large photo from being held in several forms at once.
_STRIP_PIXELS = 4_000_000
_EXIF_TRANSPOSES = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_ANIMATED = "GIF", "WEBP", "PNG", "AVIF"
_SIDEWAYS = (5, 6, 7, 8)
_STORED_BOTTOM_FIRST = (3, 4, 7, 8)


class IsVideoError(PhotoError):
    """The file is a video, whatever its name says."""


class Contents(NamedTuple):
    """What a file holds: a `photo`, several `pages`, or else a video or an animation."""

    photo: Photo | None = None
    pages: int = 0


def read_photo(path: Path | str, max_megapixels: float = MAX_MEGAPIXELS) -> Photo:
    """Return the photo at a path or URL upright and in RGB, or raise `PhotoError` with the reason.

    Transparency is composited on white, unless that would hide the picture. An animation gives its
    first frame, and a document its first page, unless the path ends in `#page=N`.
    """
    with opened_image(as_location(path), max_megapixels) as image:
        return upright_photo(image)


def read_contents(location: Location, max_megapixels: float) -> Contents:
    with _opened_file(location) as (file, head):
        if signatures.is_video(head):
            return Contents()
        if signatures.is_pdf(head):
            return Contents(pages=len(_document_cache.get(location, head, max_megapixels)))
        with _decoder(file, head, max_megapixels) as image:
            if image.format in _ANIMATED and getattr(image, "is_animated", False):
                return Contents()
            if image.format == "TIFF":
                if len(tiff := pages.Tiff(image)) > 1:
                    return Contents(pages=len(tiff))
                tiff.page(1)
            check_pixels(*image.size, max_megapixels)
            return Contents(upright_photo(image))


def is_animation(location: Location) -> bool:
    with opened_image(location, MAX_MEGAPIXELS) as image:
        return image.format in _ANIMATED and getattr(image, "is_animated", False)


def photo_size(location: Location) -> tuple[int, int]:
    """Return a photo's upright width and height, from its header."""
    with opened_image(location, MAX_MEGAPIXELS) as image:
        return (image.height, image.width) if _orientation(image) in _SIDEWAYS else image.size


def is_plain(location: Location) -> bool:
    """Return whether this is an opaque JPEG or PNG with the right suffix and no EXIF rotation."""
    suffix = signatures.suffix_of(str(location))
    with opened_image(location, MAX_MEGAPIXELS) as image:
        usual = (image.format, suffix) in {("JPEG", ".jpg"), ("JPEG", ".jpeg"), ("PNG", ".png")}
        opaque = image.mode in ("RGB", "L") and not image.has_transparency_data
        return usual and opaque and _orientation(image) not in _EXIF_TRANSPOSES


def check_pixels(width: int, height: int, max_megapixels: float) -> None:
    if width * height > max_megapixels * 1e6:
        raise PhotoError(_too_large(max_megapixels))


@contextmanager
def reading() -> Iterator[None]:
    """Turn whatever a decoder or a file system raises into a `PhotoError`."""
    try:
        yield
    except LogocliError:
        raise
    except FileNotFoundError:
        raise PhotoError("no such file, or a link to nothing") from None
    except MemoryError:
        raise PhotoError("too large for this machine's memory") from None
    except Exception as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        if "truncated" in cause.lower():
            raise PhotoError("the file is cut short") from None
        raise PhotoError(f"cannot be read: {cause or type(error).__name__}") from None


@contextmanager
def opened_image(location: Location, max_megapixels: float) -> Iterator[Image.Image]:
    """Yield a photo or a page as a Pillow image, whose pixels may not be decoded yet."""
    location, page = pages.split_page(location)
    with _opened_file(location) as (file, head), ExitStack() as stack:
        if signatures.is_video(head):
            raise IsVideoError("a video, not a photo")
        document: pages.Document | None
        if signatures.is_pdf(head) or (page > 1 and signatures.is_tiff(head)):
            document = _document_cache.get(location, head, max_megapixels)
        else:
            image = stack.enter_context(_decoder(file, head, max_megapixels))
            document = pages.Tiff(image) if image.format == "TIFF" else None
        if page > (1 if document is None else len(document)):
            raise PhotoError(f"it has no page {page}")
        if document is not None:
            image = document.page(page)
        check_pixels(*image.size, max_megapixels)
        yield image


class _DocumentCache(threading.local):
    """Keeps the last PDF or TIFF open, since reopening it for each page takes quadratic time."""

    def __init__(self) -> None:
        self._key: object = None
        self._resources = ExitStack()
        self._document: pages.Document

    def get(self, location: Location, head: bytes, max_megapixels: float) -> pages.Document:
        if (key := (location, version_of(location))) != self._key:
            self._key = None
            self._resources.close()
            enter = self._resources.enter_context
            file = enter(open_file(location))
            if signatures.is_pdf(head):
                self._document = enter(closing(pages.Pdf(file)))
            else:
                self._document = pages.Tiff(enter(_decoder(file, head, max_megapixels)))
            self._key = key
        return self._document


_document_cache = _DocumentCache()


@contextmanager
def _opened_file(location: Location) -> Iterator[tuple[BinaryIO, bytes]]:
    name = file_name_of(location)
    if signatures.suffix_of(name) in signatures.RAW_SUFFIXES:
        raise PhotoError("a camera's raw file; export it as JPEG")
    with reading(), open_file(location) as file, warnings.catch_warnings(action="ignore"):
        head = file.read(signatures.HEAD_BYTES)
        if not (signatures.is_photo(head) or signatures.is_pdf(head) or signatures.is_video(head)):
            raise PhotoError(signatures.unsupported_reason(name, head) or _not_media_reason(head))
        file.seek(0)
        yield file, head


@contextmanager
def _decoder(file: BinaryIO, head: bytes, max_megapixels: float) -> Iterator[Image.Image]:
    if Image.MAX_IMAGE_PIXELS is not None:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, int(max_megapixels * 1e6))
    if signatures.is_heif(head):
        from pillow_heif import register_heif_opener

        register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    try:
        with Image.open(file) as image:
            yield image
    except Image.DecompressionBombError:
        raise PhotoError(_too_large(max_megapixels)) from None
    except UnidentifiedImageError:
        raise PhotoError(
            "its header is damaged, or names a layout that cannot be decoded"
        ) from None


def _too_large(max_megapixels: float) -> str:
    return f"over the limit of {max_megapixels:g} megapixels"


def _not_media_reason(head: bytes) -> str:
    if not head:
        return "the file is empty"
    if head.lstrip().startswith(b"<"):
        return "a web page or other markup, not a photo"
    return "not a known kind of photo or video"


def _orientation(image: Image.Image) -> int | None:
    if image.format == "TIFF":  # Pillow applies their orientation itself.
        return None
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except SyntaxError:  # Viewers show a photo with damaged EXIF as it is stored.
        return None


def upright_photo(image: Image.Image) -> Photo:
    image.load()
    orientation = _orientation(image)
    to_rgb = rgb_converter(image)
    sideways = orientation in _SIDEWAYS
    width, height = image.size[::-1] if sideways else image.size
    pixels = np.empty((height, width, 3), np.uint8)
    rows = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        bottom = min(top + rows, height)
        flipped = orientation in _STORED_BOTTOM_FIRST
        low, high = (height - bottom, height - top) if flipped else (top, bottom)
        strip = to_rgb(image.crop((low, 0, high, width) if sideways else (0, low, width, high)))
        if orientation in _EXIF_TRANSPOSES:
            strip = strip.transpose(_EXIF_TRANSPOSES[orientation])
        pixels[top:bottom] = np.asarray(strip)
    return Photo(pixels)
