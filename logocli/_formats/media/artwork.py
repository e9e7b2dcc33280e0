"""A brand's artwork, from an SVG or any picture file."""

import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from logocli._base.arrays import Pixels
from logocli._base.errors import LogocliError

_SIDE = 512
_LARGEST_SVG = 20_000_000


def read_artwork(path: Path | str) -> Pixels:
    """Return (height, width, 4) RGBA pixels, upright and at most 512 a side."""
    path = Path(path)
    if not path.is_file():
        raise LogocliError(f"There is no artwork file {path}. Give a PNG, JPEG or SVG file.")
    try:
        pixels = _decoded(path)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise LogocliError(
            f"Cannot read the artwork {path} ({error}). Give a PNG, JPEG or SVG file."
        ) from None
    seen = np.dstack([pixels[..., :3] * (pixels[..., 3:] > 0), pixels[..., 3]])
    if np.ptp(seen, axis=(0, 1)).max() < 8:
        raise LogocliError(f"The artwork {path} is blank. Give a picture of the mark.")
    return pixels


def _decoded(path: Path) -> Pixels:
    try:
        opened = Image.open(path)
    except UnidentifiedImageError:
        opened = Image.open(io.BytesIO(_rendered(path)))
    with opened:
        image = ImageOps.exif_transpose(opened)
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it.
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = image.convert("RGBA")
    image.thumbnail((_SIDE, _SIDE))
    return np.array(image)


def _rendered(path: Path) -> bytes:
    import resvg_py

    if path.stat().st_size > _LARGEST_SVG:
        raise ValueError(f"neither a picture nor an SVG under {_LARGEST_SVG // 10**6} MB")
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError):
        raise ValueError("neither a picture nor a well-formed SVG") from None
    # The renderer would open any file that an SVG names, and leave a gap for a missing one.
    for element in root.iter():
        if element.tag.rpartition("}")[2] in ("image", "feImage"):
            links = (value for key, value in element.items() if key.endswith("href"))
            if not all(link.lstrip().startswith(("data:", "#")) for link in links):
                raise ValueError("it links to another file, which must be embedded")
    text = ElementTree.tostring(root, "unicode")
    return bytes(resvg_py.svg_to_bytes(text, width=_SIDE, height=_SIDE, dpi=96))
