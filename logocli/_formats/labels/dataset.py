"""Labelled photos, read from annotation files and checked against the photos."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from logocli._base.errors import LogocliError, PhotoError
from logocli._base.example import Example
from logocli._base.names import brand_key
from logocli._base.regions import Regions
from logocli._formats.discovery import find_photos
from logocli._formats.labels.coco import read_coco
from logocli._formats.labels.sheet import LabelledPhoto, Sheet
from logocli._formats.photos import photo_size, read_photo


@dataclass(frozen=True)
class Dataset:
    """Labelled photos. Each brand has one spelling: the first that was met.

    Attributes:
        paths: The file of each example.
        brands: Every brand that the files list, with or without boxes.
        sheets: The annotation files that were read.
    """

    examples: list[Example]
    paths: list[Path]
    brands: list[str]
    sheets: list[Sheet]

    def files(self) -> list[Path]:
        """Return every file that the data set is made of."""
        return [*(sheet.path for sheet in self.sheets), *self.paths]


def read_dataset(sources: Iterable[Path | str], split: str | None = None) -> Dataset:
    """Read annotation files, or folders that each hold one."""
    sheets = [read_coco(_annotation_file(Path(source))) for source in sources]
    spellings: dict[str, str] = {}
    for brand in (brand for sheet in sheets for brand in sheet.brands):
        spellings.setdefault(brand_key(brand), brand)
    entries = [(sheet, photo) for sheet in sheets for photo in sheet.photos]
    paths = [sheet.path.parent / photo.name for sheet, photo in entries]
    examples = [
        _example(sheet, photo, path, spellings)
        for (sheet, photo), path in zip(entries, paths, strict=True)
    ]
    return Dataset(examples, paths, list(spellings.values()), sheets)


def read_negatives(folders: Sequence[Path]) -> Dataset:
    """Read folders of photos that hold no logos."""
    paths = list(find_photos(folders).paths()) if folders else []
    examples = [
        Example(path.name, *_size(path), Regions.empty(), partial(read_photo, path))
        for path in paths
    ]
    return Dataset(examples, paths, [], [])


def _annotation_file(source: Path) -> Path:
    if not source.exists():
        raise LogocliError(f"There is no file or folder {source}. Check the path.")
    found = sorted(source.glob("*.json")) if source.is_dir() else [source]
    if len(found) != 1:
        raise LogocliError(f"{source} holds {len(found)} annotation files. Name the one to read.")
    return found[0]


def _size(path: Path) -> tuple[int, int]:
    try:
        return photo_size(path)
    except PhotoError as error:
        raise LogocliError(f"Cannot read {path}: {error}. Restore or remove it.") from None


def _example(sheet: Sheet, photo: LabelledPhoto, path: Path, spellings: dict[str, str]) -> Example:
    width, height = _size(path)
    if photo.size not in (None, (width, height)):
        raise LogocliError(
            f"{sheet.path}: {photo.name} is {width}x{height}, but its labels are for another "
            "size. Use the photos that were labelled."
        )
    for box in photo.boxes:
        left, top, right, bottom = box.corners
        if min(right, width) <= max(left, 0) or min(bottom, height) <= max(top, 0):
            raise LogocliError(f"{sheet.path}: {box.place} lies outside {photo.name}. Correct it.")
    truth = Regions(
        [box.corners for box in photo.boxes],
        labels=[spellings[brand_key(box.brand)] for box in photo.boxes],
    )
    return Example(photo.name, width, height, truth, partial(read_photo, path))
