"""Finding the photos that an annotation file names. Tools differ on where names start."""

import os
import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from urllib.parse import parse_qs, unquote

from logocli._base import LogocliError
from logocli._formats.labels.annotation_file import AnnotationFile, LabelledPhoto, dataset_root
from logocli._formats.media.discovery import walk
from logocli._formats.media.pages import split_page
from logocli._formats.media.signatures import PHOTO_SUFFIXES, suffix_of
from logocli._formats.storage import Location, locate, shared_start

_EXTERNAL_PATH = re.compile(r"/|[a-zA-Z][a-zA-Z0-9]*:/|\.\./")
_SEPARATOR = re.compile(r"\\(?!udc[89a-f][0-9a-f])")
# Label Studio puts this before the name of each uploaded file.
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(-|__)")


def find_photos(annotations: AnnotationFile) -> list[tuple[str, Location]]:
    """Return the (name, location) of each photo in an annotation file."""
    if isinstance(annotations.root, str):
        return [(photo.name, locate(annotations.root, photo.name)) for photo in annotations.photos]
    names = {photo.name: _SEPARATOR.sub("/", photo.name) for photo in annotations.photos}
    base = dataset_root(annotations.path.parent)
    found: dict[str, tuple[str, Path]] = {}
    for folder in filter(Path.is_dir, _candidate_roots(annotations, base)):
        here = {
            stated: (name, folder / name)
            for stated, posix in names.items()
            if (name := _existing(folder, posix, stated))
        }
        if len(here) > len(found):
            base, found = folder, here
        if len(found) == len(names):
            return [found[photo.name] for photo in annotations.photos]

    # If any photo is at its stated path, a file of the same name elsewhere is a different photo.
    is_anchored = bool(found)
    index = _FileIndex(base)
    owners: dict[Path, str] = {}
    for photo in annotations.photos:
        if photo.name not in found:
            name = index.match(photo, names[photo.name], is_anchored)
            if name is None:
                raise LogocliError(
                    f"{photo.place} labels {photo.name}, which is not in "
                    f"{base if is_anchored else annotations.root or base}. Restore the photo, or "
                    "remove its labels."
                )
            if not is_anchored and owners.setdefault(base / name, photo.name) != photo.name:
                raise _ambiguous(photo, f"{owners[base / name]} has the same name")
            found[photo.name] = name, base / name
    return [found[photo.name] for photo in annotations.photos]


def _candidate_roots(annotations: AnnotationFile, root: Path) -> list[Path]:
    subset = annotations.path.stem.removeprefix("instances_")
    stated = [annotations.root] if isinstance(annotations.root, Path) else []
    usual = annotations.path.parent, root / "images" / subset, root / subset, root / "images", root
    return list(dict.fromkeys([*stated, *usual]))


def _existing(folder: Path, *names: str) -> str | None:
    # Unlike pathlib, this takes a name that is too long, or holds a null, for a missing file.
    return next((name for name in names if os.path.isfile(split_page(folder / name)[0])), None)  # noqa: PTH113


def _key(name: str) -> str:
    """Normalise a name for matching: tables strip spaces and escape bytes that are not UTF-8."""
    escaped = name.encode(errors="backslashreplace").decode().replace("\\udc", "%")
    return "/".join(
        part.strip() for part in unicodedata.normalize("NFC", escaped).casefold().split("/")
    )


def _ambiguous(photo: LabelledPhoto, cause: str) -> LogocliError:
    return LogocliError(
        f"{photo.place} labels {photo.name}, which cannot be told from another: {cause}. Make "
        "the names start from the annotation file's folder."
    )


class _FileIndex:
    """The files below a folder, indexed by case-folded file name and, for photos, by stem."""

    def __init__(self, folder: Path) -> None:
        self._names = defaultdict(list)
        for name, entry in walk(folder):
            if not isinstance(entry, OSError):
                self._names[_key(entry.name)].append(name)
                if suffix_of(name) in PHOTO_SUFFIXES:
                    self._names[_key(entry.name.rpartition(".")[0])].append(name)

    def match(self, photo: LabelledPhoto, name: str, is_anchored: bool) -> str | None:
        is_external = _EXTERNAL_PATH.match(name) is not None
        if is_external and "?" in name:
            path, _, query = name.partition("?")
            name = parse_qs(query).get("d", [path])[0]
        *folders, file_name = _key(name).split("/")
        spellings = (
            file_name,
            _key(unquote(file_name)),
            _UPLOAD_PREFIX.sub("", _key(unquote(file_name))),
        )
        choices = next((self._names[key] for key in spellings if key in self._names), [])
        if is_anchored and not is_external:
            choices = [choice for choice in choices if _key(choice).split("/")[:-1] == folders]
        shared_folders = {
            choice: len(shared_start([folders[::-1], _key(choice).split("/")[-2::-1]]))
            for choice in choices
        }
        max_shared = max(shared_folders.values(), default=0)
        best = sorted(choice for choice in choices if shared_folders[choice] == max_shared)
        if len(best) > 1:
            raise _ambiguous(photo, f"it may be {best[0]} or {best[1]}")
        return best[0] if best else None
