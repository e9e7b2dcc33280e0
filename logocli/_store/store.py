"""What every store does, whether it keeps its entries on disk, passes them on or drops them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

from logocli._base import Array, Photo
from logocli._store.lazy_photo import LazyPhoto, PhotoHeader
from logocli._store.packing import pack, unpack

Arrays = Mapping[str, Array]


class Entry(NamedTuple):
    """A value, with what `forget` needs to find it.

    Attributes:
        photo_digest: The hash of the pixels that it was computed from, if any.
        source: The `canonical_name` of the file that it was computed from, if any.
    """

    key: bytes
    value: bytes
    photo_digest: bytes = b""
    source: str = ""


class Store:
    """A cache of what plugins compute. This base class keeps nothing; see `open_store`.

    Attributes:
        misses: How many values `memoize` has had to compute in this process.
    """

    keeps_entries = False
    misses = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def get_many(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return the values of those keys that it holds."""
        return {}

    def get(self, key: bytes) -> bytes | None:
        return self.get_many([key]).get(key)

    def put(self, *entries: Entry) -> None:
        pass

    def take_unsent(self) -> list[Entry]:
        """Return, once, the entries that must be written on the command's machine."""
        return []

    def open_photo(self, load: Callable[[], Photo], source: str, file_key: bytes = b"") -> Photo:
        """Return the photo that `load` gives, without decoding it yet if `file_key` is known.

        Args:
            source: The `canonical_name` of its file.
            file_key: Stands for the file's place and version, and so for the same pixels each time.
        """

        def load_and_record() -> Photo:
            photo = load()
            photo.source = source
            if file_key:
                header = PhotoHeader(bytes.fromhex(photo.digest), photo.width, photo.height)
                self.put(photo_entry(photo, file_key, header.encode()))
            return photo

        if file_key and (stored := self.get(file_key)):
            return LazyPhoto(PhotoHeader.decode(stored), load_and_record, source)
        return load_and_record()

    def memoize(
        self,
        photos: Sequence[Photo],
        key_of: Callable[[int], bytes],
        compute: Callable[[list[int]], Sequence[Arrays]],
    ) -> list[Arrays]:
        """Return named arrays for each photo, computing those that are not stored.

        Args:
            key_of: Takes a photo's index. Returns a hash of all that bears on its arrays, but for
                the pixels.
            compute: Takes the indices of the photos that are missing, and returns their arrays.
        """
        if not self.keeps_entries:
            self.misses += len(photos)
            return list(compute(list(range(len(photos)))))
        keys = [key_of(index) for index in range(len(photos))]
        wanted = [photo_key(*pair) for pair in zip(photos, keys, strict=True)]
        stored = self.get_many(wanted)
        results: dict[int, Arrays] = {
            index: unpack(stored[key]) for index, key in enumerate(wanted) if key in stored
        }
        if missing := [index for index in range(len(photos)) if index not in results]:
            self.misses += len(missing)
            for index, arrays in zip(missing, compute(missing), strict=True):
                photo, results[index] = photos[index], arrays
                self.put(photo_entry(photo, photo_key(photo, keys[index]), pack(arrays)))
        return [results[index] for index in range(len(photos))]


class Outbox(Store):
    """Stands in on another machine, and collects entries for the command's own store."""

    keeps_entries = True

    def __init__(self) -> None:
        self._entries: list[Entry] = []

    def put(self, *entries: Entry) -> None:
        self._entries += entries

    def take_unsent(self) -> list[Entry]:
        entries, self._entries = self._entries, []
        return entries


def photo_key(photo: Photo, key: bytes) -> bytes:
    """Return the key under which something is stored for one photo's pixels."""
    return bytes.fromhex(photo.digest) + key


def photo_entry(photo: Photo, key: bytes, value: bytes) -> Entry:
    return Entry(key, value, bytes.fromhex(photo.digest), photo.source)
