"""Real logos pasted into real broadcast frames, as the assets that the frames show too seldom."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from logocli import Array, Photo, Pixels, Regions, box_bounds
from logocli_deep.assets.cells import surface_map

_UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
_MIN_SURFACE, _TRIES = 0.5, 400


def paste_logos(
    frame: Photo, logos: Sequence[Pixels], rng: np.random.Generator
) -> Iterator[tuple[Photo, Regions]]:
    """Yield the frame with a logo painted on its floor, with carpets, and with a graphic."""
    is_surface = surface_map(cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2LAB)) > _MIN_SURFACE
    places = [
        ("floor", _on_surface(is_surface, rng, at_edge=False), rng.random() < 0.8),
        ("floor", _on_surface(is_surface, rng, at_edge=True), rng.random() < 0.3),
        ("floor", _on_surface(is_surface, rng, at_edge=True), False),
        ("graphic", _in_corner(frame, rng), rng.random() < 0.6),
    ]
    for asset, corners, is_cut_out in places:
        if corners is not None:
            logo = logos[int(rng.integers(len(logos)))]
            layer = _lettering(logo, rng) if is_cut_out else _panel(logo)
            region = Regions(box_bounds(corners[None]), labels=[asset]).with_corners(corners[None])
            margin = 0 if is_cut_out else rng.uniform(0.05, 0.35)
            yield _pasted(frame, layer, corners, margin), region


def _on_surface(is_surface: Array, rng: np.random.Generator, at_edge: bool) -> Array | None:
    """Return (4, 2) corners on the playing surface: anywhere, or just below its far edge."""
    height, width = is_surface.shape
    for _ in range(_TRIES):
        length = width * rng.uniform(0.04, 0.16)
        depth = length / rng.uniform(2, 6)
        slant = rng.normal(0, 0.3 if at_edge else 0.12)
        axes = np.array([[length, slant * length], [rng.normal(0, 0.3) * depth, depth]])
        corners = (_UNIT_SQUARE - 0.5) @ axes + rng.random(2) * (width, height)
        if not ((corners > 0) & (corners < (width, height))).all():
            continue
        beyond = _share_within(is_surface, corners - [0, depth])
        if _share_within(is_surface, corners) > 0.9 and (beyond < 0.5) == at_edge:
            return corners
    return None


def _share_within(mask: Array, corners: Array) -> float:
    matrix = cv2.getAffineTransform(8 * _UNIT_SQUARE[:3], corners[:3].astype(np.float32))
    return float(
        cv2.warpAffine(mask.view(np.uint8), matrix, (8, 8), None, cv2.WARP_INVERSE_MAP).mean()
    )


def _in_corner(frame: Photo, rng: np.random.Generator) -> Array:
    size = frame.width * rng.uniform(0.04, 0.13) * np.array([1, 1 / rng.uniform(1.5, 4)])
    room, margin = (frame.width, frame.height) - size, rng.uniform(0.02, 0.09, 2)
    return _UNIT_SQUARE * size + room * np.abs(margin - (rng.random(2) < (0.5, 0.3)))


def _panel(logo: Pixels) -> Array:
    return np.dstack([logo, np.full(logo.shape[:2], 255, np.uint8)])


def _lettering(logo: Pixels, rng: np.random.Generator) -> Array:
    """Return the logo's marks without their ground, in white or in black."""
    marks = cv2.threshold(cv2.cvtColor(logo, cv2.COLOR_RGB2GRAY), 0, 255, cv2.THRESH_OTSU)[1]
    marks = 255 - marks if marks[[0, -1]].mean() > 127 else marks
    opacity = (marks * rng.uniform(0.6, 1)).astype(np.uint8)
    return np.dstack([np.full_like(logo, rng.choice([245, 245, 25])), opacity])


def _pasted(frame: Photo, layer: Array, corners: Array, margin: float) -> Photo:
    """Paste RGBA pixels. A `margin`, as a share of their height, repeats their edges."""
    height, width = layer.shape[:2]
    border = round(margin * height)
    layer = cv2.copyMakeBorder(layer, border, border, border, border, cv2.BORDER_REPLICATE)
    source = (_UNIT_SQUARE * (width, height) + border).astype(np.float32)
    matrix = cv2.getAffineTransform(source[:3], corners[:3].astype(np.float32))
    warped = cv2.warpAffine(layer, matrix, (frame.width, frame.height))
    opacity = warped[..., 3] / np.float32(255)
    blended = cv2.blendLinear(warped[..., :3].copy(), frame.pixels, opacity, 1 - opacity)
    return Photo(np.asarray(blended, np.uint8))
