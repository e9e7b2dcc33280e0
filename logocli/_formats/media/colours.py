"""From whatever a decoder gives to 8-bit RGB."""

import io
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

_SURVEYED = 1000
_WHITES = 255, 4095, 65535
_OVEREXPOSED = 4  # Floating-point white is 1, and highlights may be a few times that.


def rgb_converter(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """Return the conversion for any part of a picture. It depends on the whole."""
    if image.mode[0] in "IF":  # Pillow would clip these at 255, not scale them.
        black, white = _range(np.asarray(image), image.mode == "F")

        def scaled(part: Image.Image) -> Image.Image:
            levels = np.nan_to_num((np.asarray(part, np.float32) - black) * (255 / (white - black)))
            return Image.fromarray(levels.round().clip(0, 255).astype(np.uint8)).convert("RGB")

        return scaled
    if image.mode == "CMYK" and image.info.get("icc_profile"):
        return _through_profile
    if image.has_transparency_data:
        ground = (*[_ground(image)] * 3, 255)
        return lambda part: Image.alpha_composite(
            Image.new("RGBA", part.size, ground), part.convert("RGBA")
        ).convert("RGB")
    return lambda part: part if part.mode == "RGB" else part.convert("RGB")


def _range(levels: np.ndarray, is_float: bool) -> tuple[float, float]:
    """Return black and white. A file says how many bits it has, but not how many it uses."""
    known = levels[np.isfinite(levels)] if is_float else levels
    least, most = float(known.min(initial=0)), float(known.max(initial=0))
    if least < -0.1 * most:
        return least, most
    if is_float and most <= _OVEREXPOSED:
        return 0, 1
    return 0, next((white for white in _WHITES if most <= white * (1.1 if is_float else 1)), most)


def _ground(image: Image.Image) -> int:
    """Return the grey to lay a picture on: white, unless its outline would vanish there."""
    scale = min(1, _SURVEYED / max(image.size))
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    pixels = np.asarray(image.resize(size, Image.Resampling.NEAREST).convert("RGBA"))
    is_ink = pixels[..., 3] > pixels[..., 3].max() // 2
    outline = pixels[is_ink & (cv2.erode(is_ink.astype(np.uint8), np.ones((3, 3))) == 0), :3]
    # The edge of a photo's white margin shows nothing on any ground.
    is_hidden = (pixels[is_ink, :3].min(axis=1) > 200).mean() > 0.15 if len(outline) else False
    if not is_hidden or is_ink.mean() > 0.9 or (outline.min(axis=1) > 200).mean() < 0.25:
        return 255
    return 128 if (outline.max(axis=1) < 70).mean() > 0.1 else 0


def _through_profile(image: Image.Image) -> Image.Image:
    from PIL import ImageCms

    try:
        embedded, srgb = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, embedded, srgb, outputMode="RGB") or image
    except ImageCms.PyCMSError:
        return image.convert("RGB")
