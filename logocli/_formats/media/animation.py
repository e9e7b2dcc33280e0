"""An animated GIF, WebP, PNG or AVIF, as the frames of a video."""

from collections.abc import Iterator
from functools import partial

from logocli._base import Photo, Pixels
from logocli._formats.media.frames import Frame, Size
from logocli._formats.media.photos import check_pixels, opened_image, reading, upright_photo
from logocli._formats.storage import Location

# Browsers show a frame of up to 10 ms for 100 ms.
_MIN_DURATION_MS, _DEFAULT_DURATION_MS = 10, 100


def animation_frames(location: Location, max_megapixels: float = 1e6) -> Iterator[Frame]:
    """Play the frames once. One that cannot be read raises `PhotoError`."""
    with opened_image(location, max_megapixels) as image, reading():
        check_pixels(*image.size, max_megapixels)
        end = 0.0
        for number in range(getattr(image, "n_frames", 1)):
            image.seek(number)
            photo = upright_photo(image)
            stated = image.info.get("duration") or 0
            duration = stated if stated > _MIN_DURATION_MS else _DEFAULT_DURATION_MS
            time, end = end, round(end + duration / 1000, 3)
            size = photo.width, photo.height
            yield Frame(time, end, end, size, size, partial(_resized, photo.pixels))


def _resized(pixels: Pixels, size: Size) -> Pixels:
    return Photo(pixels).resized(*size)
