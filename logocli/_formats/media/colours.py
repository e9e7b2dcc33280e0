"""Converting any Pillow image mode to 8-bit RGB."""

import io
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

_THUMBNAIL_SIDE = 1000
_WHITE_LEVELS = 255, 4095, 65535
_MAX_FLOAT_LEVEL = 4  # Floating-point white is 1, and highlights may be a few times that.


def rgb_converter(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """Return a function that converts crops of `image` to RGB, using the whole image's levels."""
    if image.mode[0] in "IF":  # Pillow would clip these at 255, not scale them.
        black, white = _level_range(np.asarray(image), image.mode == "F")

        def scaled(part: Image.Image) -> Image.Image:
            levels = np.nan_to_num((np.asarray(part, np.float32) - black) * (255 / (white - black)))
            return Image.fromarray(levels.round().clip(0, 255).astype(np.uint8)).convert("RGB")

        return scaled
    if image.mode == "CMYK" and image.info.get("icc_profile"):
        return _convert_with_icc
    if image.has_transparency_data:
        background = (*[_background_level(image)] * 3, 255)
        return lambda part: Image.alpha_composite(
            Image.new("RGBA", part.size, background), part.convert("RGBA")
        ).convert("RGB")
    return lambda part: part if part.mode == "RGB" else part.convert("RGB")


def _level_range(levels: np.ndarray, is_float: bool) -> tuple[float, float]:
    """Return the black and white levels, from the data: a file may use fewer bits than it has."""
    finite = levels[np.isfinite(levels)] if is_float else levels
    low, high = float(finite.min(initial=0)), float(finite.max(initial=0))
    if low < -0.1 * high:
        return low, high
    if is_float and high <= _MAX_FLOAT_LEVEL:
        return 0, 1
    return 0, next(
        (white for white in _WHITE_LEVELS if high <= white * (1.1 if is_float else 1)), high
    )


def _background_level(image: Image.Image) -> int:
    """Return the grey level to composite on: 255, unless the outline would vanish on white."""
    scale = min(1, _THUMBNAIL_SIDE / max(image.size))
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    pixels = np.asarray(image.resize(size, Image.Resampling.NEAREST).convert("RGBA"))
    is_opaque = pixels[..., 3] > pixels[..., 3].max() // 2
    outline = pixels[is_opaque & (cv2.erode(is_opaque.astype(np.uint8), np.ones((3, 3))) == 0), :3]
    # A white margin around a photo is no reason to leave white.
    is_hidden = (pixels[is_opaque, :3].min(axis=1) > 200).mean() > 0.15 if len(outline) else False
    if not is_hidden or is_opaque.mean() > 0.9 or (outline.min(axis=1) > 200).mean() < 0.25:
        return 255
    return 128 if (outline.max(axis=1) < 70).mean() > 0.1 else 0


def _convert_with_icc(image: Image.Image) -> Image.Image:
    from PIL import ImageCms

    try:
        embedded, srgb = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, embedded, srgb, outputMode="RGB") or image
    except ImageCms.PyCMSError:
        return image.convert("RGB")
