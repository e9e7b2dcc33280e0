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
_LARGEST_SVG = 20_000_000
_DEEPEST_SVG = 200
_SVG_SECONDS = 5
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
        if image.mode[0] in "IF":
            image = rgb_converter(image)(image)
        image = image.convert("RGBA")
    # An opaque picture may be a crop, which is matched at its own size.
    image.thumbnail(
        (_SIDE if image.getchannel("A").getextrema() != (255, 255) else _CROP_SIDE,) * 2
    )
    return np.array(image)


def _rendered(path: Path) -> bytes:
    if path.stat().st_size > _LARGEST_SVG:
        raise ValueError(f"neither a picture nor an SVG under {_LARGEST_SVG // 10**6} MB")
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError):
        raise ValueError("neither a picture nor a well-formed SVG") from None
    level = [root]
    for _ in range(_DEEPEST_SVG):
        level = [child for element in level for child in element]
    if level:
        raise ValueError(f"it is nested over {_DEEPEST_SVG} levels deep")
    # The renderer would open any file that an SVG names, and leave a gap for a missing one.
    for element in root.iter():
        if element.tag.rpartition("}")[2] in ("image", "feImage"):
            links = (value for key, value in element.items() if key.endswith("href"))
            if not all(link.lstrip().startswith(("data:", "#")) for link in links):
                raise ValueError("it links to another file, which must be embedded")
    # The renderer can crash or run for hours, so it gets a process of its own.
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _RENDERER],
            input=ElementTree.tostring(root, "unicode").encode(),
            capture_output=True,
            timeout=_SVG_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ValueError(f"it takes over {_SVG_SECONDS} seconds to draw") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(said.removeprefix("ValueError: ") or "it crashes the renderer")
    return done.stdout
