"""Pascal VOC: an XML file for each photo. Corners count from 1 and include the last pixel."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from logocli._base import LogocliError
from logocli._formats.labels.annotation_file import (
    PHOTO_FOLDERS,
    AnnotationFile,
    LabelledBox,
    LabelledPhoto,
    dataset_root,
    parse_number,
    read_text,
    rotated_bounds,
    stated_size,
    unsupported_shape,
)
from logocli._formats.media.signatures import PHOTO_SUFFIXES
from logocli._formats.results.entries import PhotoResult

PHOTO_FOLDER = PHOTO_FOLDERS[0]

_SETS = {
    "train": "train",
    "trainval": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
}
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xml(path: Path) -> Element:
    try:
        return ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError, ValueError, RecursionError) as error:
        raise LogocliError(f"{path} is not whole XML ({error}). Export it again.") from None


def read_voc(files: Sequence[Path]) -> AnnotationFile:
    """Read the XML files of one folder."""
    folder = files[0].parent
    base = dataset_root(folder)
    subfolder = Path(*folder.relative_to(base).parts[1:])
    folders = folder, *(base / name / subfolder for name in PHOTO_FOLDERS)
    for root in filter(Path.is_dir, folders):
        photos = [path for path in root.iterdir() if path.suffix.lower() in PHOTO_SUFFIXES]
        if photos_by_stem := {path.stem: path.name for path in photos}:
            break
    lists = {
        path: _SETS[key]
        for path in sorted(base.glob("ImageSets/Main/*.txt"))
        if (key := path.stem.lower()) in _SETS
    }
    # A photo in both `trainval` and `val` is of the second.
    splits = {
        line.strip().replace("\\", "/"): split
        for path, split in sorted(
            lists.items(), key=lambda pair: pair[0].stem.lower() != "trainval"
        )
        for line in read_text(path).splitlines()
    }
    labelled = []
    for path in files:
        photo = _photo(path, photos_by_stem.get(path.stem), root)
        keys = (subfolder / path.stem).as_posix(), path.stem, photo.name
        labelled.append(
            replace(photo, split=next((splits[key] for key in keys if key in splits), None))
        )
    return AnnotationFile(
        files[0], labelled, root=root if photos_by_stem else None, files=[*files, *lists]
    )


def write_image_set(folder: Path, split: str, photos: Sequence[PhotoResult]) -> None:
    (path := folder / f"ImageSets/Main/{split}.txt").parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{photo.name.rpartition('.')[0]}\n" for photo in photos), "utf-8")


def write_voc(folder: Path, photos: Sequence[PhotoResult]) -> None:
    for photo in photos:
        document = Element("annotation")
        _fill(document, folder=PHOTO_FOLDER, filename=Path(photo.name).name)
        _fill(SubElement(document, "size"), width=photo.width, height=photo.height, depth=3)
        for box, label in zip(photo.detections.boxes, photo.detections.labels, strict=True):
            left, top, right, bottom = box.round().astype(int).tolist()
            left, top = min(left + 1, photo.width), min(top + 1, photo.height)
            entry = SubElement(document, "object")
            _fill(entry, name=label, pose="Unspecified", truncated=0, difficult=0)
            _fill(
                SubElement(entry, "bndbox"),
                xmin=left,
                ymin=top,
                xmax=max(left, right),
                ymax=max(top, bottom),
            )
        ElementTree.indent(document)
        path = (folder / "Annotations" / photo.name).with_suffix(".xml")
        path.parent.mkdir(parents=True, exist_ok=True)
        ElementTree.ElementTree(document).write(path, "utf-8")


def _fill(parent: Element, **values: object) -> None:
    for tag, value in values.items():
        SubElement(parent, tag).text = _NOT_IN_XML.sub("_", str(value))


def _photo(path: Path, same_stem: str | None, root: Path) -> LabelledPhoto:
    document = parse_xml(path)
    if document.tag != "annotation":
        raise LogocliError(f"{path} is not a Pascal VOC file. Move it out of the labels' folder.")
    stated = (document.findtext("filename") or "").strip()
    # Files are often renamed in pairs, which leaves the name inside out of date.
    name = re.split(r"[/\\]", stated)[-1]
    if same_stem is None:
        name = stated or path.stem
    elif Path(name).stem != path.stem or not os.path.isfile(root / name):  # noqa: PTH113
        name = same_stem
    sides = [
        parse_number((document.findtext(f"size/{side}") or "").strip() or "0", str(path), side)
        for side in ("width", "height")
    ]
    boxes = [
        _box(entry, f"{path}: object {position}")
        for position, entry in enumerate(document.findall("object"), 1)
    ]
    return LabelledPhoto(name, stated_size(*sides), str(path), boxes)


def _box(entry: Element, place: str) -> LabelledBox:
    def numbers(shape: str, *keys: str) -> list[float]:
        return [parse_number(entry.findtext(f"{shape}/{key}"), place, key) for key in keys]

    if entry.find("robndbox") is not None:  # roLabelImg's turned box, with its angle in radians.
        x, y, width, height, angle = numbers("robndbox", "cx", "cy", "w", "h", "angle")
        unrotated = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        corners = rotated_bounds(unrotated, math.degrees(angle))
    elif entry.find("bndbox") is None:
        raise unsupported_shape(place, "shape without a bndbox")
    else:
        left, top, right, bottom = numbers("bndbox", "xmin", "ymin", "xmax", "ymax")
        rotation = entry.findtext("attributes/attribute[name='rotation']/value") or "0"
        if degrees := parse_number(rotation, place, "rotation"):  # Only CVAT, which counts from 0.
            corners = rotated_bounds((left, top, right, bottom), degrees)
        else:
            corners = left - 1, top - 1, right, bottom
    return LabelledBox(entry.findtext("name") or "", corners, place)
