"""Decoding photos."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from logocli._base.arrays import Pixels
from logocli._base.errors import LogocliError, PhotoError
from logocli._base.photo import Photo
from logocli._formats.media import signatures
from logocli._formats.storage import Location, as_location, open_file

MAX_MEGAPIXELS = 200.0

# Converting a strip at a time keeps a large photo from being held in several forms at once.
_STRIP_PIXELS = 4_000_000
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)
_STORED_BOTTOM_FIRST = (3, 4, 7, 8)


class IsVideoError(PhotoError):
    """The file is a video, whatever its name says."""


def read_photo(path: Path | str, max_megapixels: float = MAX_MEGAPIXELS) -> Photo:
    """Return the photo at a path or URL upright and in RGB, or raise `PhotoError` with the reason.

    Transparency is laid on white. Of an animation or of several pages, the first is read.
    """
    with _opened(as_location(path), max_megapixels) as image:
        image.load()
        return Photo(_upright_pixels(image))


def photo_size(location: Location) -> tuple[int, int]:
    """Return a photo's upright width and height, from its header."""
    with _opened(location, MAX_MEGAPIXELS) as image:
        return (image.height, image.width) if _orientation(image) in _SIDEWAYS else image.size


def is_plain(location: Location) -> bool:
    """Return whether any program would show this photo as we read it."""
    suffix = signatures.suffix_of(str(location))
    with _opened(location, MAX_MEGAPIXELS) as image:
        usual = (image.format, suffix) in {("JPEG", ".jpg"), ("JPEG", ".jpeg"), ("PNG", ".png")}
        opaque = image.mode in ("RGB", "L") and not image.has_transparency_data
        return usual and opaque and _orientation(image) not in _TURNS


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
def _opened(location: Location, max_megapixels: float) -> Iterator[Image.Image]:
    if signatures.suffix_of(str(location)) in signatures.RAW_SUFFIXES:
        raise PhotoError("a camera's raw file; export it as JPEG")
    if Image.MAX_IMAGE_PIXELS is not None:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, int(max_megapixels * 1e6))
    with reading(), open_file(location) as file, warnings.catch_warnings(action="ignore"):
        head = file.read(signatures.HEAD_BYTES)
        if signatures.is_video(head):
            raise IsVideoError("a video, not a photo")
        if not signatures.is_photo(head):
            raise PhotoError(_what_else(head))
        if signatures.is_heif(head):
            from pi_heif import register_heif_opener

            register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
        try:
            with Image.open(file) as image:
                check_pixels(*image.size, max_megapixels)
                yield image
        except Image.DecompressionBombError:
            raise PhotoError(_too_large(max_megapixels)) from None
        except UnidentifiedImageError:
            raise PhotoError("its header is damaged") from None


def _too_large(max_megapixels: float) -> str:
    return f"over the limit of {max_megapixels:g} megapixels"


def _what_else(head: bytes) -> str:
    if not head:
        return "the file is empty"
    if head.lstrip().startswith(b"<"):
        return "a web page or other markup, not a photo"
    return "not a known kind of photo or video"


def _orientation(image: Image.Image) -> int | None:
    if image.format == "TIFF":  # Pillow turns these itself.
        return None
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except SyntaxError:  # Viewers show a photo with damaged EXIF as it is stored.
        return None


def _upright_pixels(image: Image.Image) -> Pixels:
    orientation = _orientation(image)
    sideways = orientation in _SIDEWAYS
    width, height = image.size[::-1] if sideways else image.size
    pixels = np.empty((height, width, 3), np.uint8)
    rows = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        bottom = min(top + rows, height)
        flipped = orientation in _STORED_BOTTOM_FIRST
        low, high = (height - bottom, height - top) if flipped else (top, bottom)
        strip = _in_rgb(image.crop((low, 0, high, width) if sideways else (0, low, width, high)))
        if orientation in _TURNS:
            strip = strip.transpose(_TURNS[orientation])
        pixels[top:bottom] = np.asarray(strip)
    return pixels


def _in_rgb(image: Image.Image) -> Image.Image:
    if image.mode[0] in "IF":  # Pillow would clip these at 255, not scale them.
        levels = np.asarray(image) * (255 if image.mode == "F" else 1 / 257)
        return Image.fromarray(levels.round().clip(0, 255).astype(np.uint8)).convert("RGB")
    if image.mode == "CMYK" and image.info.get("icc_profile"):
        return _through_profile(image)
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _through_profile(image: Image.Image) -> Image.Image:
    from PIL import ImageCms

    try:
        inks, screen = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, inks, screen, outputMode="RGB") or image
    except ImageCms.PyCMSError:
        return image.convert("RGB")
