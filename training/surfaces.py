"""Made-up materials and goods: man-made clutter that is not a logo, for marks to sit on."""

import colorsys

import cv2
import numpy as np


def colour(rng: np.random.Generator) -> np.ndarray:
    choice = rng.random()
    if choice < 0.5:
        low, high = (200, 255) if choice < 0.24 else (5, 55) if choice < 0.42 else (70, 190)
        return np.asarray(rng.uniform(low, high) + rng.normal(0, 4, 3), np.float32)
    hue = rng.choice([0, 0.14, 0.62, rng.random(), rng.random()]) + rng.normal(0, 0.02)
    return (
        np.asarray(
            colorsys.hsv_to_rgb(hue % 1, rng.uniform(0.4, 1), rng.uniform(0.3, 1)), np.float32
        )
        * 255
    )


def noise(shape: tuple[int, ...], grain: float, rng: np.random.Generator) -> np.ndarray:
    """Return smooth noise of about unit spread whose blobs are `grain` pixels wide."""
    coarse = rng.standard_normal([int(side / grain) + 2 for side in shape[:2]], np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def material(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Return mesh, ribbing, leather or plain plastic."""
    y, x = np.indices(shape[:2], np.float32)
    angle, pitch = rng.uniform(0, np.pi), rng.uniform(0.35, 1.8)
    cos, sin = float(np.cos(angle) * pitch), float(np.sin(angle) * pitch)
    along = x * cos + y * sin + noise(shape, 60, rng)
    kind = rng.integers(5)
    if kind < 2:
        relief = -np.maximum(np.sin(along) * np.sin(y * cos - x * sin), 0) * rng.uniform(0.2, 0.9)
    elif kind == 2:
        relief = np.sin(along) * rng.uniform(0.03, 0.25)
    else:
        relief = noise(shape, rng.uniform(1, 4), rng) * rng.uniform(0.005, 0.08)
    return (colour(rng) + 10) * np.asarray(1 + relief, np.float32)[..., None]


def blend(canvas: np.ndarray, paint: np.ndarray, alpha: np.ndarray) -> None:
    canvas += (paint - canvas) * alpha[..., None]


def shifted(mask: np.ndarray, right: float, down: float) -> np.ndarray:
    return cv2.warpAffine(
        mask, np.asarray([[1, 0, right], [0, 1, down]], np.float32), mask.shape[::-1]
    )


def add_product(canvas: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw a rounded thing of stitched panels and cords, and return its mask."""
    side = len(canvas)
    radii = side * rng.uniform(0.22, 0.55) * np.array([1, rng.uniform(0.4, 0.9)])
    outline = _blob(rng.uniform(0.2, 0.8, 2) * side, radii, rng)
    left, top, width, height = cv2.boundingRect(_filled(outline, canvas.shape))
    area = canvas[top : top + height, left : left + width]
    outline -= (left, top)
    body = material(area.shape, rng)
    for _ in range(rng.integers(1, 6)):
        _add_panel(body, outline[rng.integers(len(outline))], radii * rng.uniform(0.3, 1), rng)
    if rng.random() < 0.6:
        _add_cords(body, outline[rng.integers(len(outline))], radii[0] * 0.25, rng)
    mask = np.asarray(_filled(outline, area.shape), np.float32) / 255
    soft = cv2.blur(mask, (int(radii[1] / 2),) * 2, borderType=cv2.BORDER_CONSTANT)
    body *= (0.45 + 0.55 * soft + 0.1 * noise(area.shape, 70, rng))[..., None]
    area *= 1 - 0.6 * shifted(soft, 0, 8)[..., None]
    blend(area, body, mask)
    return np.pad(mask, ((top, side - top - height), (left, canvas.shape[1] - left - width)))


def add_seams(canvas: np.ndarray, rng: np.random.Generator) -> None:
    """Cover much of the canvas with panels, piping and cords, as in a close-up of a product."""
    side = len(canvas)
    for _ in range(rng.integers(2, 6)):
        _add_panel(canvas, rng.uniform(0, side, 2), side * rng.uniform(0.08, 0.7, 2), rng)
    for _ in range(rng.integers(0, 4)):
        piping = [
            np.asarray(_blob(rng.uniform(-0.5, 1.5, 2) * side, np.full(2, side), rng), np.int32)
        ]
        paint, thickness = colour(rng), int(rng.integers(3, 22))
        cv2.polylines(canvas, piping, True, (paint * 0.35).tolist(), thickness + 4)
        cv2.polylines(canvas, piping, True, paint.tolist(), thickness)
    if rng.random() < 0.5:
        _add_cords(canvas, rng.uniform(0, side, 2), side * 0.2, rng)
    canvas *= (1 + 0.15 * noise(canvas.shape, 110, rng))[..., None]


def add_patch(canvas: np.ndarray, box: np.ndarray, rng: np.random.Generator) -> None:
    """Put a raised tag or inlay of another material around `box`."""
    centre, radii = (box[:2] + box[2:]) / 2, (box[2:] - box[:2]) / 2
    radii = np.maximum(radii, radii.max() * 0.5) * rng.uniform(1.15, 2.1)
    angles = np.linspace(0, 2 * np.pi, rng.choice([4, 5, 5, 6, 40, 40])) + rng.uniform(0, 7)
    outline = centre + radii * 1.2 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    left, top, width, height = cv2.boundingRect(
        np.asarray(np.clip(outline, 8, len(canvas) - 8), np.int32)
    )
    area = canvas[top - 8 : top + height + 8, left - 8 : left + width + 8]
    rounded = cv2.blur(_filled(outline - (left - 8, top - 8), area.shape), (9, 9))
    mask: np.ndarray = np.clip(np.asarray(rounded, np.float32) / 40 - 3, 0, 1)
    area *= 1 - 0.6 * shifted(cv2.blur(mask, (7, 7)), *rng.normal(0, 2, 2))[..., None]
    if rng.random() < 0.55:
        blend(area, colour(rng) * (1 + 0.25 * noise(area.shape, 25, rng))[..., None], mask)
        mask = cv2.erode(mask, np.ones((int(3 + radii.min() * rng.uniform(0.05, 0.3)),) * 2))
    blend(area, material(area.shape, rng), mask)


def _blob(centre: np.ndarray, radii: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 120)
    wobble = 1 + sum(
        rng.normal(0, 0.25 / k) * np.sin(k * angles + rng.uniform(0, 7)) for k in (2, 3, 4)
    )
    points = (radii[0] * np.cos(angles) + 1j * radii[1] * np.sin(angles)) * wobble
    points = points * np.exp(1j * rng.normal(0, 0.7))
    return np.stack([points.real, points.imag], axis=1) + centre


def _filled(outline: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.fillPoly(
        np.zeros(shape[:2], np.uint8), [np.asarray(outline, np.int32)], 255, cv2.LINE_AA
    )


def _add_panel(
    body: np.ndarray, centre: np.ndarray, radii: np.ndarray, rng: np.random.Generator
) -> None:
    outline = _blob(centre, radii, rng)
    mask = np.asarray(_filled(outline, body.shape), np.float32) / 255
    body *= 1 - 0.5 * cv2.blur(mask, (5, 5))[..., None]
    blend(body, material(body.shape, rng), mask)
    if rng.random() < 0.6:
        seam = np.asarray(centre + (outline - centre) * 0.92, np.int32).reshape(-1, 2, 2)
        cv2.polylines(body, list(seam), False, colour(rng).tolist(), 1)


def _add_cords(
    body: np.ndarray, start: np.ndarray, length: float, rng: np.random.Generator
) -> None:
    step = rng.normal(0, length / 3, 2)
    paint = colour(rng)
    thickness = int(rng.integers(2, 8))
    for index in range(rng.integers(3, 9)):
        across = step[::-1] * [1, -1] * 1.6 + rng.normal(0, length / 4, 2)
        ends = [
            np.asarray([start + index * step - across, start + index * step + across], np.int32)
        ]
        cv2.polylines(body, ends, False, (paint * 0.4).tolist(), thickness + 2)
        cv2.polylines(body, ends, False, paint.tolist(), thickness)
