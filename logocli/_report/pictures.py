"""A report's JPEGs. They carry no metadata from their source files."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from logocli._base import Array, Photo, Pixels

CROP_SIDE = 128
CROP_COLUMNS = 16
_CROP_MARGIN = 0.12
_CROP_BACKGROUND = 238


def preview(photo: Photo, max_side: int) -> bytes:
    """Return a JPEG of the whole photo, at most `max_side` pixels a side."""
    return _jpeg(photo.shrunk(max_side)[0])


def sprite_sheet(photo: Photo, boxes: Array) -> bytes:
    """Return one JPEG with the crops of (N, 4) boxes, in rows of square cells."""
    rows, columns = -(-len(boxes) // CROP_COLUMNS), min(len(boxes), CROP_COLUMNS)
    sheet = np.full((rows * CROP_SIDE, columns * CROP_SIDE, 3), _CROP_BACKGROUND, np.uint8)
    for index, box in enumerate(boxes):
        margin = _CROP_MARGIN * (box[2:] - box[:2]).min()
        crop = crop_box(photo, box + margin * np.array([-1, -1, 1, 1]))
        scale = CROP_SIDE / max(crop.width, crop.height)
        width, height = (max(1, round(side * scale)) for side in (crop.width, crop.height))
        row, column = divmod(index, CROP_COLUMNS)
        top = row * CROP_SIDE + (CROP_SIDE - height) // 2
        left = column * CROP_SIDE + (CROP_SIDE - width) // 2
        sheet[top : top + height, left : left + width] = crop.resized(width, height)
    return _jpeg(sheet)


def sprite_cells(path: Path, indices: Iterable[int]) -> dict[int, bytes]:
    """Return the cells of a `sprite_sheet` file at `indices`, each as a JPEG."""
    with Image.open(path) as image:
        sheet = np.asarray(image)
    corners = {index: np.multiply(divmod(index, CROP_COLUMNS), CROP_SIDE) for index in indices}
    return {
        index: _jpeg(sheet[y : y + CROP_SIDE, x : x + CROP_SIDE])
        for index, (y, x) in corners.items()
    }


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
    last = np.array([photo.width, photo.height]) - 1
    left, top = low = np.clip(np.floor(box[:2]), 0, last).astype(int)
    right, bottom = np.maximum(np.ceil(box[2:]), low + 1).astype(int)
    return Photo(photo.pixels[top:bottom, left:right])


def data_url(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


def _jpeg(pixels: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=78)
    return file.getvalue()
