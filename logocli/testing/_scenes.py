"""The photos that the checks use."""

from functools import partial

import cv2
import numpy as np

from logocli._base import Example, Photo, Pixels, Regions

_WIDTH, _HEIGHT = 240, 180
# Each mark is an ink, and polygons in a square of side 10. Where two overlap there is a hole.
_MARKS = {
    "Arrow": ((190, 25, 35), [[(0, 3), (5, 3), (5, 0), (10, 5), (5, 10), (5, 7), (0, 7)]]),
    "Café Kite": (
        (20, 50, 160),
        [[(5, 0), (10, 4), (5, 10), (0, 4)], [(5, 2), (7, 4), (5, 7), (3, 4)]],
    ),
    "Crown": ((15, 110, 50), [[(0, 0), (3, 5), (5, 0), (7, 5), (10, 0), (9, 10), (1, 10)]]),
}


def drawn_examples(count: int = 9, seed: int = 0) -> list[Example]:
    """Return small photos that each show one of three invented brands, among some clutter."""
    examples = []
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        brand = list(_MARKS)[number % len(_MARKS)]
        side = int(rng.integers(50, 70))
        x, y = (int(rng.integers(full // 2 - 10, full - side - 10)) for full in (_WIDTH, _HEIGHT))
        pixels = _clutter(rng)
        pixels[y - 10 : y + side + 10, x - 10 : x + side + 10] = 240
        _draw_mark(pixels, brand, x, y, side, _MARKS[brand][0])
        truth = Regions([[x, y, x + side, y + side]], labels=[brand])
        examples.append(Example(f"{number}.png", _WIDTH, _HEIGHT, truth, partial(Photo, pixels)))
    return examples


def drawn_artwork() -> Pixels:
    """Return one of the marks upside down, as RGBA artwork of a further brand."""
    pixels = np.zeros((96, 96, 4), np.uint8)
    _draw_mark(pixels, "Crown", 0, 0, 95, (120, 30, 140, 255))
    return np.ascontiguousarray(pixels[::-1])


def odd_photos() -> dict[str, Photo]:
    """Return the kinds of picture that any large folder has a few of, by description."""
    noise = np.random.default_rng(0).integers(0, 256, (3, 900, 3), np.uint8)
    return {
        "a blank photo": Photo(np.zeros((120, 160, 3), np.uint8)),
        "a photo of one pixel": Photo(noise[:1, :1].copy()),
        "a photo 3 pixels high": Photo(noise),
    }


def _clutter(rng: np.random.Generator) -> Pixels:
    light = cv2.resize(rng.uniform(130, 210, (4, 5)), (_WIDTH, _HEIGHT))[..., None]
    pixels = (light + rng.normal(0, 2, (_HEIGHT, _WIDTH, 3))).astype(np.uint8)
    for _ in range(6):
        x, y, width, height = rng.integers((0, 0, 12, 12), (80, 150, 45, 45))
        pixels[y : y + height, x : x + width] = rng.integers(0, 256, 3)
    return pixels


def _draw_mark(pixels: Pixels, brand: str, x: int, y: int, side: int, ink: tuple[int, ...]) -> None:
    outlines = [(np.array(line) * side / 10 + (x, y)).astype(np.int32) for line in _MARKS[brand][1]]
    cv2.fillPoly(pixels, outlines, ink, cv2.LINE_AA)
