"""A logo's picture, and how to find it again in another frame."""

import math
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from logocli._base import Array, best_match
from logocli._video.frame_buffer import Pyramid

SAME_PICTURE = 0.7
"""The least `Template.similarity` of a logo to itself. A dissolve passes it about half way."""
_AREA, _MIN_SIDE, _MAX_SIDE, _MARGIN = 640, 6, 96, 1  # In the template's pixels.
_INNER = np.s_[_MARGIN + 2 : -_MARGIN - 2, _MARGIN + 2 : -_MARGIN - 2]
_INNER_MATCH, _CODEC_VARIANCE = 0.85, 25.0
_NOISE_VARIANCE = 4.0
_OTHER_COLOUR = 80  # A distance between mean colours, in levels.
_MIN_CONTRAST_RATIO = 0.6
_MIN_SHARE_IN_VIEW = 0.5
_WORTH_ALIGNING = 0.45, 0.85
_MAX_DISTORTION = 0.3
_DISTANCE_PENALTY = 0.1
_ECC_CRITERIA = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.005
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP

Window = tuple[slice, slice]


class Match(NamedTuple):
    similarity: float
    pose: Array


class Template:
    """The pixels of a pose in one frame, straightened and small, with a thin margin."""

    def __init__(self, pyramid: Pyramid, pose: Array) -> None:
        sides = np.linalg.norm(pose[:2, :2], axis=0) * pyramid.scale
        sides *= min(1, math.sqrt(_AREA / sides.prod()))
        width, height = sides.round().clip(_MIN_SIDE, _MAX_SIDE).astype(int).tolist()
        self._size = width + 2 * _MARGIN, height + 2 * _MARGIN
        # From the centres of the template's pixels to the unit square.
        offset = 0.5 - _MARGIN
        self._grid = np.array(
            [[1 / width, 0, offset / width], [0, 1 / height, offset / height], [0, 0, 1]]
        )
        self.pixels = self.sample(pyramid, pose)
        self._channel = int(self.pixels.var(axis=(0, 1)).argmax())
        self._whole = _Pattern.of(self.pixels)
        inner_variance = self.pixels[_INNER].var(axis=(0, 1)).mean()
        self._tolerance = max(inner_variance / 4, _CODEC_VARIANCE)

    def sample(self, pyramid: Pyramid, pose: Array, reach: tuple[int, int] = (0, 0)) -> Array:
        """Return the picture at a pose, with so many of the template's pixels more on each side."""
        (a, b, x), (c, d, y), _ = (pose @ self._grid).tolist()
        x, y = x - a * reach[0] - b * reach[1], y - c * reach[0] - d * reach[1]
        # A warp does not average, so it reads from a level of about the right size.
        step = math.sqrt(abs(a * d - b * c)) * pyramid.scale
        level = max(0, min(int(math.log2(step + 1e-6) + 0.4), 6))
        scale = pyramid.scale / 2**level
        matrix = np.array([[a, b, x - 0.5 / scale], [c, d, y - 0.5 / scale]]) * scale
        size = self._size[0] + 2 * reach[0], self._size[1] + 2 * reach[1]
        warped = cv2.warpAffine(
            pyramid.level(level), matrix, size, None, _WARP, cv2.BORDER_REPLICATE
        )
        return warped.astype(np.float32)

    def similarity(self, pyramid: Pyramid, pose: Array) -> float:
        """Return, up to 1, how well a pose shows this picture. Half of it must be in view."""
        if not (window := self._in_view(pyramid, pose)):
            return 0
        pixels = self.sample(pyramid, pose)[window]
        own = self._whole if pixels.shape == self.pixels.shape else _Pattern.of(self.pixels[window])
        similarity = own.similarity(_Pattern.of(pixels))
        # A plain logo's pattern is mostly its margin, which changes with the scene behind it.
        difference = (pixels - self.pixels[window])[_INNER]
        if difference.size and np.square(difference).mean() < self._tolerance:
            return _INNER_MATCH + (1 - _INNER_MATCH) * max(similarity, 0)
        return similarity

    def is_in_view(self, pyramid: Pyramid, pose: Array) -> bool:
        return self._in_view(pyramid, pose) is not None

    def colours_at(self, pyramid: Pyramid, pose: Array) -> Array:
        """Return the (3, 3) mean colours of the thirds of a pose, from left to right."""
        return cv2.resize(self.sample(pyramid, pose), (3, 1), interpolation=cv2.INTER_AREA)[0]

    def part_similarities(self, pyramid: Pyramid, pose: Array) -> list[float]:
        """Return the `similarity` of its thirds from left to right, but for any that is blank."""
        pictures = self.pixels, self.sample(pyramid, pose)
        thirds = zip(*(np.array_split(pixels, 3, axis=1) for pixels in pictures), strict=True)
        patterns = [(_Pattern.of(own), _Pattern.of(seen)) for own, seen in thirds]
        least = self._whole.variance / 4
        return [own.similarity(seen) for own, seen in patterns if own.variance >= least] or [0]

    def search(self, pyramid: Pyramid, pose: Array, reach: tuple[int, int]) -> Match:
        """Return the best match within `reach` of a pose. Of like boards, that is the nearest."""
        rows, columns = self._in_view(pyramid, pose, _MIN_SHARE_IN_VIEW / 2) or (None, None)
        if rows is None or columns is None:
            return Match(0, pose)
        picture = self.sample(pyramid, pose, reach)[..., self._channel]
        picture = picture[
            rows.start : rows.stop + 2 * reach[1], columns.start : columns.stop + 2 * reach[0]
        ]
        down, across = np.ogrid[-reach[1] : reach[1] + 1, -reach[0] : reach[0] + 1]
        penalty = _DISTANCE_PENALTY * np.hypot(down / reach[1], across / reach[0])
        corner, _ = best_match(picture, self.pixels[rows, columns, self._channel], penalty)
        found = pose.copy()
        found[:2, 2] += pose[:2, :2] @ self._grid[:2, :2] @ (corner - reach)
        match = Match(self.similarity(pyramid, found), found)
        if _WORTH_ALIGNING[0] < match.similarity < _WORTH_ALIGNING[1]:
            match = max(match, self._aligned(pyramid, found), key=lambda each: each.similarity)
        return match

    def _aligned(self, pyramid: Pyramid, pose: Array) -> Match:
        """Follow a change of size or perspective, by ECC (Evangelidis and Psarakis, 2008)."""
        border = 3
        picture = self.sample(pyramid, pose, (border, border))[..., self._channel]
        warp = np.array([[1, 0, border], [0, 1, border]], np.float32)
        with suppress(cv2.error):  # It does not always converge.
            own = self.pixels[..., self._channel]
            cv2.findTransformECC(
                own,
                picture,
                warp,
                cv2.MOTION_AFFINE,
                _ECC_CRITERIA,
                np.ones(picture.shape, np.uint8),
                1,
            )
            warp[:, 2] -= border
            if np.abs(warp[:, :2] - np.eye(2)).max() < _MAX_DISTORTION:
                found = pose @ self._grid @ np.vstack([warp, [0, 0, 1]]) @ np.linalg.inv(self._grid)
                return Match(self.similarity(pyramid, found), found)
        return Match(0, pose)

    def _in_view(
        self, pyramid: Pyramid, pose: Array, least: float = _MIN_SHARE_IN_VIEW
    ) -> Window | None:
        """Return the rows and columns whose middles are in the frame, unless they are too few."""
        (a, b, x), (c, d, y), _ = (pose @ self._grid).tolist()
        width, height = self._size
        columns = _inside(x + b * height / 2, y + d * height / 2, a, c, width, pyramid.size)
        rows = _inside(x + a * width / 2, y + c * width / 2, b, d, height, pyramid.size)
        lengths = columns.stop - columns.start, rows.stop - rows.start
        if min(lengths) > 2 and math.prod(lengths) >= least * width * height:
            return rows, columns
        return None


def _inside(x: float, y: float, dx: float, dy: float, count: int, size: tuple[int, int]) -> slice:
    """Return which of `count` steps from a point lie in a frame, along their main direction."""
    start, step, length = (x, dx, size[0]) if abs(dx) >= abs(dy) else (y, dy, size[1])
    low, high = sorted((-start / (step or 1e-9), (length - start) / (step or 1e-9)))
    return slice(max(0, min(math.ceil(low), count)), max(0, min(math.floor(high) + 1, count)))


class _Pattern(NamedTuple):
    """A picture less the mean of each row, so that a board's edges and colour count for nothing."""

    values: Array
    variance: float
    colour: tuple[float, ...]

    @classmethod
    def of(cls, pixels: Array) -> "_Pattern":
        values = (pixels - cv2.reduce(pixels, 1, cv2.REDUCE_AVG)).ravel()
        return cls(values, float(values @ values) / len(values), tuple(cv2.mean(pixels)))

    def similarity(self, other: "_Pattern") -> float:
        """The correlation, lowered where one has far less contrast, as in a fade."""
        if math.dist(self.colour, other.colour) > _OTHER_COLOUR:
            return 0
        low, high = sorted(pattern.variance + _NOISE_VARIANCE for pattern in (self, other))
        covariance = float(self.values @ other.values) / len(self.values) + _NOISE_VARIANCE
        contrast = min(1, math.sqrt(low / high) / _MIN_CONTRAST_RATIO)
        return contrast * covariance / math.sqrt(low * high)
