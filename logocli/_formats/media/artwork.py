"""A brand's artwork, from an SVG or any picture file."""

import io
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from logocli._base import LogocliError, Pixels
from logocli._formats.media.colours import rgb_converter

_SIDE, _CROP_SIDE = 512, 1280
_MAX_SVG_BYTES = 20_000_000
_MAX_SVG_DEPTH = 200
_SVG_TIMEOUT_SECONDS = 5
_RENDERER = f"""
import sys, resvg_py
svg = sys.stdin.buffer.read().decode()
sys.stdout.buffer.write(bytes(resvg_py.svg_to_bytes(svg, width={_SIDE}, height={_SIDE}, dpi=96)))
"""


def read_artwork(path: Path | str) -> Pixels:
    """Return (height, width, 4) RGBA pixels, upright and at most 1,280 a side."""
    path = Path(path)
    if not path.is_file():
        raise LogocliError(f"There is no artwork file {path}. Give a PNG, JPEG or SVG file.")
    try:
        pixels = _decode(path)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise LogocliError(
            f"Cannot read the artwork {path} ({error}). Give a PNG, JPEG or SVG file."
        ) from None
    visible = np.dstack([pixels[..., :3] * (pixels[..., 3:] > 0), pixels[..., 3]])
    if np.ptp(visible, axis=(0, 1)).max() < 8:
        raise LogocliError(f"The artwork {path} is blank. Give a picture of the mark.")
    return pixels


def _decode(path: Path) -> Pixels:
    try:
        opened = Image.open(path)
    except UnidentifiedImageError:
        opened = Image.open(io.BytesIO(_render_svg(path)))
    with opened:
        image = ImageOps.exif_transpose(opened)
        if image.mode[0] in "IF":
            image = rgb_converter(image)(image)
        image = image.convert("RGBA")
    # An opaque picture may be a crop, which is matched at its own size.
    image.thumbnail(
        (_SIDE if image.getchannel("A").getextrema() != (255, 255) else _CROP_SIDE,) * 2
    )
    return np.array(image)


def _render_svg(path: Path) -> bytes:
    if path.stat().st_size > _MAX_SVG_BYTES:
        raise ValueError(f"neither a picture nor an SVG under {_MAX_SVG_BYTES // 10**6} MB")
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError):
        raise ValueError("neither a picture nor a well-formed SVG") from None
    level = [root]
    for _ in range(_MAX_SVG_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise ValueError(f"it is nested over {_MAX_SVG_DEPTH} levels deep")
    # The renderer would open any file that an SVG names, and leave a gap for a missing one.
    for element in root.iter():
        if element.tag.rpartition("}")[2] in ("image", "feImage"):
            links = (value for key, value in element.items() if key.endswith("href"))
            if not all(link.lstrip().startswith(("data:", "#")) for link in links):
                raise ValueError("it links to another file, which must be embedded")
    # The renderer can crash or run for hours, so it gets a process of its own.
    try:
        process = subprocess.run(
            [sys.executable, "-P", "-c", _RENDERER],
            input=ElementTree.tostring(root, "unicode").encode(),
            capture_output=True,
            timeout=_SVG_TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ValueError(f"it takes over {_SVG_TIMEOUT_SECONDS} seconds to draw") from None
    if process.returncode:
        message = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(message.removeprefix("ValueError: ") or "it crashes the renderer")
    return process.stdout
