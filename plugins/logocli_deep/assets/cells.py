"""The colour and texture of cells around a region, in the manner of Hoiem et al. (2005).

A painted logo has the playing surface all around it, a perimeter board has it just below, and a
banner has the crowd there.
"""

import cv2
import numpy as np

from logocli import Array, Floats, Photo, Regions, box_areas
from logocli_deep.corners import reading_order

_COLOUR_STEPS = np.array([43, 10, 10])  # Of Lab. Light and shade vary more than hue.
_COLOUR_BINS = 255 // _COLOUR_STEPS + 1
_SAMPLES_ALONG, _SAMPLES_ACROSS = 10, 4
_MAX_REACH = 0.06  # Of the photo's height: the unit of distance for a logo that is higher.

# The nearer and the further edge of each band, in heights of the region from its own edge.
_BANDS = (0, 0.3), (0.3, 0.9), (0.9, 1.8), (1.8, 3.5), (3.5, 7)
_SIDE_BANDS = (0, 0.7), (0.7, 2), (2, 5)


def describe_cells(photo: Photo, regions: Regions) -> Floats:
    """Return (regions, D): each cell's statistics, then the region's place and shape.

    The photo should be small, since the cells are sampled at a few points.
    """
    maps = _maps(photo)
    corners = np.array([reading_order(quadrilateral) for quadrilateral in regions.corners])
    points = _cell_points(corners, _MAX_REACH * photo.height).astype(int)
    size = np.array(maps.shape[1::-1])
    is_outside = ((points < 0) | (points >= size)).any(axis=-1)
    columns, rows = np.moveaxis(points.clip(0, size - 1), -1, 0)
    samples = maps[rows, columns]  # (regions, cells, samples, channels)
    colours = np.median(samples[..., :3], axis=2)
    statistics = [
        samples.mean(axis=2),
        samples[..., :3].std(axis=2).sum(axis=2, keepdims=True),
        np.sqrt(np.linalg.norm(colours - colours[:, :1], axis=2, keepdims=True)),
        is_outside.mean(axis=2, keepdims=True),
    ]
    cells = np.concatenate(statistics, axis=2).reshape(len(regions), -1)
    return np.hstack([cells, _geometry(corners, photo)]).astype(np.float32)


def surface_map(lab: Array) -> Floats:
    """Return for each pixel the root of its colour's share of the lower middle of the picture.

    That is where a broadcast has its playing surface. This is histogram backprojection (Swain and
    Ballard, 1991).
    """
    height, width = lab.shape[:2]
    bins = np.ravel_multi_index(tuple(np.moveaxis(lab // _COLOUR_STEPS, -1, 0)), _COLOUR_BINS)
    middle = bins[2 * height // 5 :, width // 8 : width - width // 8]
    counts = np.bincount(middle.ravel(), minlength=_COLOUR_BINS.prod()).reshape(_COLOUR_BINS)
    # A colour that lies between two bins counts in both.
    smooth = cv2.blur(np.moveaxis(counts, 0, -1).astype(np.float32), (3, 3)) * 9
    return np.sqrt(np.moveaxis(smooth, -1, 0).ravel() / middle.size)[bins]


def _maps(photo: Photo) -> Floats:
    """Return (H, W, 6) values: Lab, chroma, texture and `surface_map`."""
    lab = cv2.cvtColor(photo.pixels, cv2.COLOR_RGB2LAB)
    colours = (lab.astype(np.float32) - 128) / np.array([128, 64, 64], np.float32)
    steps = cv2.morphologyEx(lab[..., 0], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    further = np.hypot(colours[..., 1], colours[..., 2]), np.sqrt(steps / np.float32(255))
    return np.dstack([colours, *further, surface_map(lab)])


def _cell_points(corners: Array, max_reach: float) -> Array:
    """Return (regions, cells, samples, 2) points: inside, above, below, to the left and right."""
    along = (np.arange(_SAMPLES_ALONG) + 0.5) / _SAMPLES_ALONG
    across = (np.arange(_SAMPLES_ACROSS) + 0.5) / _SAMPLES_ACROSS
    top_left, top_right, bottom_right, bottom_left = np.moveaxis(corners, 1, 0)
    heights = np.linalg.norm(bottom_left - top_left, axis=1, keepdims=True)
    down = np.minimum(heights, max_reach) * [0, 1]
    right = top_right - top_left
    right *= down[:, 1:] / np.maximum(np.linalg.norm(right, axis=1, keepdims=True), 1)

    def cell(start: Array, end: Array, step: Array, near: float, far: float) -> Array:
        edge = start[:, None] + along[:, None] * (end - start)[:, None]
        offsets = (near + across * (far - near))[:, None] * step[:, None]
        return (edge[:, :, None] + offsets[:, None]).reshape(len(corners), -1, 2)

    cells = [cell(top_left, top_right, bottom_left - top_left, 0, 1)]
    cells += [cell(top_left, top_right, -down, *band) for band in _BANDS]
    cells += [cell(bottom_left, bottom_right, down, *band) for band in _BANDS]
    cells += [cell(top_left, bottom_left, -right, *band) for band in _SIDE_BANDS]
    cells += [cell(top_right, bottom_right, right, *band) for band in _SIDE_BANDS]
    return np.stack(cells, axis=1)


def _geometry(corners: Array, photo: Photo) -> Array:
    across, down = (corners.mean(axis=1) / (photo.width, photo.height)).T
    from_middle = np.abs([2 * across - 1, 2 * down - 1])
    width, height = np.linalg.norm(corners[:, [1, 3]] - corners[:, :1], axis=2).T.clip(1)
    share = box_areas(corners).clip(1) / (photo.width * photo.height)
    shape = np.log(share) / 8, np.log(width / height) / 2
    return np.column_stack([down, *from_middle, from_middle.min(axis=0), *shape])
