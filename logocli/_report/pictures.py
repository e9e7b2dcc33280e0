"""A report's JPEGs. They carry no metadata from their source files."""

import base64
import io

import cv2
import numpy as np
from PIL import Image

from logocli._base import Array, Photo, Regions
from logocli._formats.results.drawing import HIGHLIGHT

_CROP_MARGIN = 0.35  # Of a box's shorter side.
_CROP_BACKGROUND = 238


def preview(photo: Photo, max_side: int) -> bytes:
    """Return a JPEG of the whole photo, at most `max_side` pixels a side."""
    return _jpeg(photo.shrunk(max_side)[0])


def logo_crops(photo: Photo, logos: Regions, size: tuple[int, int]) -> list[bytes]:
    """Return a JPEG of this size for each logo, outlined, with a little of its surroundings."""
    crops = []
    for box, corners in zip(logos.boxes, logos.corners, strict=True):
        sides = box[2:] - box[:2]
        scale = (size / (sides + 2 * _CROP_MARGIN * sides.min() + 2)).min()
        shift = np.divide(size, 2) - scale * (box[:2] + box[2:]) / 2
        window = np.r_[-shift, size - shift] / scale
        part, origin = crop_box(photo, window), _first_pixel(photo, window)
        # A warp does not average, so the part is shrunk before it.
        pixels, factors = part.shrunk(max(1, round(scale * max(part.width, part.height))))
        matrix = np.c_[np.diag(factors) * scale, shift + origin * scale]
        matrix[:, 2] += (np.multiply(factors, scale) - 1) / 2
        crop = cv2.warpAffine(pixels, matrix, size, borderValue=[_CROP_BACKGROUND] * 3)
        outline = np.rint(corners * scale + shift).astype(np.int32)
        crops.append(_jpeg(cv2.polylines(crop, [outline], True, HIGHLIGHT, 1, cv2.LINE_AA)))
    return crops


def context_crop(photo: Photo, box: Array, max_side: int) -> tuple[bytes, list[int]]:
    """Return a JPEG of a box with its context, and that window's left, top, width and height."""
    full = np.array([photo.width, photo.height])
    height = max(1.6 * (box[3] - box[1]), 1.2 * (box[2] - box[0]), 48)
    size = np.minimum([height * 4 / 3, height], full).astype(int)
    corner = np.clip((box[:2] + box[2:] - size) / 2, 0, full - size).astype(int)
    view = crop_box(photo, np.concatenate([corner, corner + size]))
    return preview(view, max_side), [*corner.tolist(), *size.tolist()]


def crop_box(photo: Photo, box: Array) -> Photo:
    """Return the part of a photo within a box: one pixel at least, wherever the box lies."""
    left, top = low = _first_pixel(photo, box)
    right, bottom = np.maximum(np.ceil(box[2:]), low + 1).astype(int)
    return Photo(photo.pixels[top:bottom, left:right])


def data_url(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


def _first_pixel(photo: Photo, box: Array) -> Array:
    return np.clip(np.floor(box[:2]), 0, [photo.width - 1, photo.height - 1]).astype(int)


def _jpeg(pixels: Array) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=78)
    return file.getvalue()
