"""A photo that is decoded only if a plugin asks for its pixels."""

import struct
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from logocli._base import Photo, Pixels

_LAYOUT = struct.Struct("<16sII")


class PhotoHeader(NamedTuple):
    """A photo's `Photo.digest`, as bytes, and its size in pixels."""

    digest: bytes
    width: int
    height: int

    @classmethod
    def decode(cls, value: bytes) -> "PhotoHeader":
        return cls(*_LAYOUT.unpack(value))

    def encode(self) -> bytes:
        return _LAYOUT.pack(*self)


class LazyPhoto(Photo):
    """A photo whose header came from the store. `load` decodes it."""

    def __init__(self, header: PhotoHeader, load: Callable[[], Photo], source: str) -> None:
        self._header = header
        self._load = load
        self._shared = {}
        self.digest = header.digest.hex()
        self.source = source

    @property
    def width(self) -> int:
        return self._header.width

    @property
    def height(self) -> int:
        return self._header.height

    @cached_property
    def pixels(self) -> Pixels:  # type: ignore[override]
        photo = self._load()
        # The file may have changed since it was listed, and entries must go by the true pixels.
        self.digest = photo.digest
        self._header = self._header._replace(width=photo.width, height=photo.height)
        return photo.pixels
