"""A picture that is decoded only if the store lacks something of it."""

import struct
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from logocli._base.arrays import Array
from logocli._base.photo import Photo
from logocli._store.database import Row, Store, Table, source_row
from logocli._store.identity import hashed
from logocli._store.packing import pack, unpack

_LAYOUT = struct.Struct("<16sII")


class Content(NamedTuple):
    """The hash of a picture's pixels, under which all else of it is kept, and its size."""

    digest: bytes
    width: int
    height: int

    @classmethod
    def decode(cls, value: bytes) -> "Content":
        return cls(*_LAYOUT.unpack(value))

    def encode(self) -> bytes:
        return _LAYOUT.pack(*self)


class Picture:
    """A photo, a frame or an augmentation.

    Args:
        source: The `canonical_name` of its file, by which the store can be told to forget it.
        address: Stands for the file's place and version, and so for the same pixels each time.
    """

    def __init__(
        self, load: Callable[[], Photo], store: Store, source: str, address: bytes = b""
    ) -> None:
        self._load, self.store, self._address = load, store, address
        self._source = source
        self.was_computed = False
        known = store.get(Table.ADDRESSES, address) if address else None
        self._content = Content.decode(known) if known else None

    @property
    def is_known(self) -> bool:
        return self._content is not None

    @property
    def content(self) -> Content:
        if self._content is None:
            self.photo  # noqa: B018 Decoding it settles the content.
        assert self._content
        return self._content

    @cached_property
    def photo(self) -> Photo:
        photo = self._load()
        content = Content(bytes.fromhex(photo.digest), photo.width, photo.height)
        if content != self._content:
            rows = [source_row(self._source, content.digest)]
            if self._address:
                rows.append(Row(Table.ADDRESSES, self._address, content.encode(), content.digest))
            self.store.put(*rows)
        self._content = content
        return photo

    def remembered(
        self, key: bytes, compute: Callable[[Photo], Mapping[str, Array]]
    ) -> Mapping[str, Array]:
        """Return what `compute` makes of the pixels. `key` stands for all else that bears on it."""
        if packed := self.store.get(Table.ARRAYS, hashed(self.content.digest, key)):
            return unpack(packed)
        arrays, self.was_computed = compute(self.photo), True
        if self.store.keeps:
            digest = self.content.digest
            self.store.put(Row(Table.ARRAYS, hashed(digest, key), pack(arrays), digest))
        return arrays
