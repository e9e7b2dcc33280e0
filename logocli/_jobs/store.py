"""Looking after the store."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from logocli._base import LogocliError
from logocli._formats.media.discovery import find_media
from logocli._formats.media.photos import read_photo
from logocli._formats.storage import as_location, canonical_name
from logocli._jobs.paths import Paths, as_list
from logocli._store.database import DiskStore, StoreInfo, user_store


def store_info() -> StoreInfo:
    """Return where the store is, and how much it holds."""
    return user_store().info()


def clear_store() -> StoreInfo:
    """Delete all that the store holds, and return what that was."""
    store = user_store()
    held = store.info()
    store.clear()
    return held


def forget(paths: Paths) -> int:
    """Erase what the store holds of these files, folders or URLs, and return how many pictures.

    They need not exist any more. Frames, pages and the augmentations of training go too.
    """
    store, sources, digests = user_store(), [], set[bytes]()
    for place in map(as_location, as_list(paths)):
        sources.append(canonical_name(place))
        if isinstance(place, Path):
            sources.append(canonical_name(place.resolve()))
            digests.update(_moved_photos(place, store))
    return store.forget(sources, digests.union(*map(store.pictures_from, sources)))


def _moved_photos(place: Path, store: DiskStore) -> Iterator[bytes]:
    """Yield the digest of each photo there that the store may know under another name."""
    files = []
    with suppress(LogocliError):
        files = list(find_media([place]).locations())
    for file in files:
        if not store.pictures_from(canonical_name(file)):
            with suppress(LogocliError):
                yield bytes.fromhex(read_photo(file).digest)
