"""A decoded photo, and the work on it that plugins share."""

import hashlib
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

import cv2
import numpy as np

from logocli._base.arrays import Pixels

T = TypeVar("T")


class Photo:
    """An upright, full-size photo. `pixels` is (height, width, 3) RGB, and is never written to."""

    source = ""
    """The full path or URL of its file, if known. `forget` finds it in the store by this."""

    def __init__(self, pixels: Pixels) -> None:
        if pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.dtype != np.uint8 or not pixels.size:
            raise ValueError(f"pixels must be (H, W, 3) uint8, not {pixels.shape} {pixels.dtype}")
        self.pixels = np.ascontiguousarray(pixels)
        self._shared: dict[Hashable, Any] = {}

    @property
    def width(self) -> int:
        return self.pixels.shape[1]

    @property
    def height(self) -> int:
        return self.pixels.shape[0]

    @cached_property
    def digest(self) -> str:
        """A hash of the pixels, the same whatever the file's name, format or metadata."""
        hashed = hashlib.sha256(f"{self.width} ".encode())
        hashed.update(self.pixels.data)
        return hashed.hexdigest()[:32]

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, run once for this photo however many plugins ask for `key`."""
        if key not in self._shared:
            self._shared[key] = compute()
        return cast(T, self._shared[key])

    def resized(self, width: int, height: int) -> Pixels:
        """Return the pixels at another size."""
        if (width, height) == (self.width, self.height):
            return self.pixels
        method = cv2.INTER_AREA if width < self.width else cv2.INTER_LINEAR
        return self.shared(
            ("resized", width, height),
            lambda: cast(Pixels, cv2.resize(self.pixels, (width, height), interpolation=method)),
        )

    def shrunk(self, longest: int) -> tuple[Pixels, tuple[float, float]]:
        """Return the pixels at most `longest` a side, and the x and y factors back to full size."""
        scale = min(1.0, longest / max(self.width, self.height))
        width, height = (max(1, round(side * scale)) for side in (self.width, self.height))
        return self.resized(width, height), (self.width / width, self.height / height)
