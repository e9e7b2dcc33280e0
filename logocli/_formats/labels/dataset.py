"""Labelled photos, read from annotation files and checked against the photos."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from logocli._base import Example, LogocliError, Photo, PhotoError, Regions, brand_key, nms
from logocli._formats.labels.annotation_file import AnnotationFile, Corners, Id, LabelledPhoto
from logocli._formats.labels.checks import check_size, checked_corners, fits_only_upright
from logocli._formats.labels.path_resolution import find_photos
from logocli._formats.labels.sources import Split, read_annotation_files
from logocli._formats.labels.video_tracks import labelled_frames
from logocli._formats.media.discovery import find_media
from logocli._formats.media.frames import Size
from logocli._formats.media.pages import split_page
from logocli._formats.media.photos import IsVideoError, is_animation, photo_size
from logocli._formats.media.reading import picture_title, read_picture, video_sizes
from logocli._formats.media.signatures import UNSUPPORTED_SUFFIXES, suffix_of
from logocli._formats.storage import Location, canonical_name

_DUPLICATE_IOU = 0.9
_GREY = 128


@dataclass(frozen=True)
class Dataset:
    """Labelled photos. Each brand has one spelling: the first that was met.

    Attributes:
        paths: The file, or the URL, of each example.
        brands: Every brand that the files list, with or without boxes.
        annotation_files: The annotation files that were read.
        timestamps: The time of each example that is a frame of a video.
        crowds: Each example's `iscrowd` regions. They are not in its truth, and its `load`
            paints them grey, so that they are learned neither as a logo nor as background.
        photo_ids: For a single COCO file, the number of the example with each id.
        splits: The `train`, `val` or `test` of each example, where its labels say.
    """

    examples: list[Example]
    paths: list[Location]
    brands: list[str]
    annotation_files: list[AnnotationFile]
    timestamps: list[float | None] = field(default_factory=list)
    crowds: list[Regions] = field(default_factory=list)
    photo_ids: dict[Id, int] = field(default_factory=dict)
    splits: list[str | None] = field(default_factory=list)

    def only(self, kept: Sequence[bool]) -> "Dataset":
        """Return the examples for which `kept` is true. They no longer have `photo_ids`."""
        return Dataset(
            examples=list(compress(self.examples, kept)),
            paths=list(compress(self.paths, kept)),
            brands=self.brands,
            annotation_files=self.annotation_files,
            timestamps=list(compress(self.timestamps, kept)),
            crowds=list(compress(self.crowds, kept)),
            splits=list(compress(self.splits, kept)),
        )

    def files(self) -> list[Path]:
        """Return every file on disk that the data set is made of."""
        labels = [
            path
            for annotations in self.annotation_files
            for path in (annotations.path, *annotations.files)
        ]
        return [*labels, *(path for path in self.paths if isinstance(path, Path))]


def read_dataset(sources: Iterable[Path | str], split: Split | None = None) -> Dataset:
    """Read annotation files, folders that hold them, or folders of crops for each brand.

    Of a source that is divided into splits, read `split` alone; by default, all.
    """
    annotation_files = []
    for source in sources:
        found = read_annotation_files(Path(source), split)
        if not any(annotations.photos for annotations in found):
            raise LogocliError(f"{source} labels no photos. Label some, and export it again.")
        annotation_files += found
    collector = _Collector()
    for brand in (
        brand for annotations in annotation_files for brand in annotations.brands if brand.strip()
    ):
        collector.spelling(brand)
    numbers = []
    for annotations in annotation_files:
        is_upright = annotations.is_upright or any(map(fits_only_upright, annotations.photos))
        for entry, (name, location) in zip(
            annotations.photos, find_photos(annotations), strict=True
        ):
            try:
                for photo in labelled_frames(entry, location) if entry.tracks else [entry]:
                    photo_split = photo.split or annotations.split
                    numbers.append(collector.add(photo, name, location, photo_split, is_upright))
            except PhotoError as error:
                raise LogocliError(
                    f"{entry.place} labels {location}: {error}. Restore the photo, or remove its "
                    "labels."
                ) from None
    pictures = collector.pictures
    if crowds := sum(len(picture.crowds) for picture in pictures):
        logging.getLogger("logocli").warning(
            "Crowd regions (iscrowd), which count neither as logos nor as background: %d.", crowds
        )
    return Dataset(
        [picture.example() for picture in pictures],
        [picture.location for picture in pictures],
        list(collector.spellings.values()),
        annotation_files,
        [picture.timestamp for picture in pictures],
        [_regions(picture.crowds) for picture in pictures],
        dict(zip(annotation_files[0].photo_ids, numbers, strict=False))
        if len(annotation_files) == 1
        else {},
        [picture.split for picture in pictures],
    )


def read_negatives(folders: Sequence[Path]) -> Dataset:
    """Read folders of photos that hold no logos. Videos and documents are passed over."""
    examples, paths = [], []
    for path in find_media(folders).locations() if folders else ():
        if suffix_of(str(path)) in UNSUPPORTED_SUFFIXES:
            continue
        try:
            size = photo_size(path)
        except IsVideoError:
            continue
        except PhotoError as error:
            raise LogocliError(f"Cannot read {path}: {error}. Restore or remove it.") from None
        load = partial(read_picture, path)
        examples.append(
            Example(Path(path).name, *size, Regions.empty(), load, source=canonical_name(path))
        )
        paths.append(path)
    return Dataset(examples, paths, [], [])


_Boxes = list[tuple[str, Corners]]
_NO_REGIONS = Regions.empty()


@dataclass(slots=True)
class _Picture:
    name: str
    location: Location
    timestamp: float | None
    size: Size
    split: str | None
    logos: _Boxes = field(default_factory=list)
    crowds: _Boxes = field(default_factory=list)

    def example(self) -> Example:
        load = partial(read_picture, self.location, self.timestamp, self.size)
        if self.crowds:
            load = partial(_mask_crowds, load, self.crowds, self.logos)
        title = picture_title(self.name, self.timestamp)
        source = canonical_name(split_page(self.location)[0])
        return Example(title, *self.size, _regions(self.logos), load, source=source)


class _Collector:
    """Collects labels by picture, merging those of a picture that is listed several times."""

    def __init__(self) -> None:
        self.pictures: list[_Picture] = []
        self.spellings: dict[str, str] = {}
        self._numbers: dict[tuple[str, float | None], int] = {}
        self._geometries: dict[tuple[str, bool], tuple[Sequence[Size], bool]] = {}

    def spelling(self, brand: str) -> str:
        return self.spellings.setdefault(brand_key(brand), brand.strip())

    def add(
        self,
        photo: LabelledPhoto,
        name: str,
        location: Location,
        split: str | None,
        is_upright: bool,
    ) -> int:
        """Validate and add a photo's labels, and return its index in `pictures`."""
        key = os.path.abspath(location) if isinstance(location, Path) else location  # noqa: PTH100
        is_frame = photo.timestamp is not None
        if (key, is_frame) not in self._geometries:
            self._geometries[key, is_frame] = _geometry(photo, location)
        sizes, is_video = self._geometries[key, is_frame]
        # Most tools label a video's frames as they are stored, even if the pixels are not square.
        size = photo.size if photo.size and photo.size in sizes else sizes[0]
        check_size(photo, size, is_upright)
        if is_video and not is_frame:
            raise LogocliError(f"{photo.place} labels the video {name} with no timestamp. Add one.")
        timestamp = photo.timestamp if is_video else None
        number = self._numbers.setdefault((key, timestamp), len(self.pictures))
        if number == len(self.pictures):
            place = Path(key) if isinstance(location, Path) else location
            self.pictures.append(_Picture(name, place, timestamp, size, split))
        picture = self.pictures[number]
        for box in photo.boxes:
            boxes = picture.crowds if box.is_crowd else picture.logos
            boxes.append((self.spelling(box.brand), checked_corners(box, name, *picture.size)))
        return number


def _geometry(photo: LabelledPhoto, location: Location) -> tuple[Sequence[Size], bool]:
    """Return the sizes that a file's pictures may be labelled at, and whether it is a video."""
    try:
        return [photo_size(location)], photo.timestamp is not None and is_animation(location)
    except IsVideoError:
        return video_sizes(location), True


def _regions(boxes: _Boxes) -> Regions:
    """Return boxes as `Regions`, without near-duplicates of the same brand."""
    if not boxes:
        return _NO_REGIONS
    regions = Regions([corners for _, corners in boxes], labels=[brand for brand, _ in boxes])
    if len(brands := {brand for brand, _ in boxes}) == len(boxes):
        return regions
    rows = (np.flatnonzero(regions.labels == brand) for brand in brands)
    return regions[
        np.sort(
            np.concatenate(
                [brand_rows[nms(regions.boxes[brand_rows], _DUPLICATE_IOU)] for brand_rows in rows]
            )
        )
    ]


def _mask_crowds(load: Callable[[], Photo], crowds: _Boxes, logos: _Boxes) -> Photo:
    pixels = load().pixels
    mask = np.zeros(pixels.shape[:2], bool)
    for boxes, is_masked in (crowds, True), (logos, False):
        for left, top, right, bottom in (map(round, corners) for _, corners in boxes):
            mask[top:bottom, left:right] = is_masked
    return Photo(np.where(mask[..., None], np.uint8(_GREY), pixels))
