"""The three FlickrLogos sets, as their authors publish them."""

import logging
from collections.abc import Sequence
from pathlib import Path

from logocli._base import LogocliError
from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    LabelledBox,
    LabelledPhoto,
    parse_number,
    read_lines,
    read_text,
    split_of,
)
from logocli._formats.media.signatures import PHOTO_SUFFIXES

BOXES_32, BOXES_47, NAMES_47 = ".bboxes.txt", ".gt_data.txt", "className2ClassID.txt"
_NO_LOGO = "no-logo"


def read_flickr27(path: Path) -> AnnotationFile:
    """Each line has a photo, its brand, a subset and two corners."""
    photos = []
    empty = 0
    for place, cells in read_lines(path, 7):
        left, top, right, bottom = (parse_number(cell, place, "a corner") for cell in cells[-4:])
        box = LabelledBox(" ".join(cells[1:-5]), (left, top, right, bottom), place)
        if right > left and bottom > top:
            photos.append(LabelledPhoto(cells[0], None, place, [box]))
        else:  # The published file has a few.
            empty += 1
    if empty:
        logging.getLogger("logocli").warning("Left out %d boxes of %s with no area.", empty, path)
    return AnnotationFile(path, photos, root=path.with_name("flickr_logos_27_dataset_images"))


def read_flickr32(files: Sequence[Path]) -> AnnotationFile:
    """`classes/masks/BRAND/PHOTO.bboxes.txt` has the boxes of `classes/jpg/BRAND/PHOTO`."""
    classes = files[0].parents[2]
    box_files = {
        (path.parent.name.lower(), path.name.removesuffix(BOXES_32)): path for path in files
    }
    lists = [classes.parent / f"{split}set.txt" for split in ("train", "val", "test")]
    splits = {
        line.strip().rpartition(",")[2]: split_of(path.stem.removesuffix("set"))
        for path in filter(Path.is_file, lists)
        for line in read_text(path).splitlines()
    }
    photos = []
    for photo in _photos(classes / "jpg", "*/*"):
        brand = photo.parent.name
        boxes = []
        if path := box_files.pop((brand.lower(), photo.name), None):
            for place, cells in read_lines(path, 4):
                if cells[0] != "x":
                    x, y, width, height = (
                        parse_number(cell, place, "a measure") for cell in cells[:4]
                    )
                    boxes.append(LabelledBox(brand, (x, y, x + width, y + height), place))
        elif brand != _NO_LOGO:
            raise LogocliError(f"{photo} has no {BOXES_32} file. Unpack the data set again.")
        name = f"{brand}/{photo.name}"
        photos.append(
            LabelledPhoto(name, None, str(path or photo), boxes, split=splits.get(photo.name))
        )
    if box_files:
        raise LogocliError(
            f"{min(box_files.values())} labels a photo that is not in {classes / 'jpg'}."
        )
    return AnnotationFile(files[0], photos, root=classes / "jpg", files=[*files, *lists])


def read_flickr47(files: Sequence[Path], top: Path) -> AnnotationFile:
    """Beside each photo, a line for each logo starts with two corners and the number of a class."""
    names = next(filter(Path.is_file, (folder / NAMES_47 for folder in files[0].parents[:3])), None)
    if names is None:
        raise LogocliError(f"{files[0]} numbers its brands, but there is no {NAMES_47} above it.")
    brands = {cells[-1]: " ".join(cells[:-1]) for _, cells in read_lines(names, 2)}
    labelled = {photo: list[LabelledBox]() for photo in _photos(top, f"**/{_NO_LOGO}/*")}
    for path in files:
        boxes = labelled.setdefault(path.with_name(path.name.removesuffix(BOXES_47) + ".png"), [])
        for place, cells in read_lines(path, 5):
            if cells[4] not in brands:
                raise LogocliError(f"{place} has class {cells[4]}, which {names} lacks. Add it.")
            left, upper, right, lower = (
                parse_number(cell, place, "a corner") for cell in cells[:4]
            )
            boxes.append(LabelledBox(brands[cells[4]], (left, upper, right, lower), place))
    photos = [
        LabelledPhoto(
            name := photo.relative_to(top).as_posix(), None, str(photo), boxes, split=split_of(name)
        )
        for photo, boxes in sorted(labelled.items())
    ]
    return AnnotationFile(files[0], photos, root=top, files=[names, *files])


def _photos(folder: Path, pattern: str) -> list[Path]:
    found = (path for path in folder.glob(pattern) if not path.name.startswith("."))
    return sorted(path for path in found if path.suffix.lower() in PHOTO_SUFFIXES)
