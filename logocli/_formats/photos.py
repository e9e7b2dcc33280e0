"""Decoding photos."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from logocli._base.errors import PhotoError
from logocli._base.photo import Photo

PHOTO_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"})
_SIDEWAYS = (5, 6, 7, 8)


def read_photo(path: Path | str) -> Photo:
    """Return a photo upright and in RGB, or raise `PhotoError` with the reason."""
    with _opened(Path(path)) as image:
        return Photo(np.asarray(ImageOps.exif_transpose(image).convert("RGB")))


def photo_size(path: Path) -> tuple[int, int]:
    """Return a photo's upright width and height, from its header."""
    with _opened(path) as image:
        sideways = image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS
        return (image.height, image.width) if sideways else image.size


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            yield image
    except UnidentifiedImageError:
        raise PhotoError("not a photo in any known format") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise PhotoError(str(error)) from None
