"""CVAT's own XML export, "CVAT for images"."""

import os
import re
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element

from logocli._base.errors import LogocliError
from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    LabelledBox,
    LabelledPhoto,
    around,
    around_ellipse,
    not_a_box,
    number,
    split_of,
    stated_size,
    turned,
)
from logocli._formats.labels.voc import parse_xml


def read_cvat(path: Path) -> list[AnnotationFile]:
    """Return an annotation file for each subset. A project keeps their photos in folders apart."""
    document = parse_xml(path)
    if document.find("track") is not None:
        raise LogocliError(f"{path} holds CVAT's video tracks. Export it as COCO, with its images.")
    subsets = defaultdict(list)
    for image in document.findall("image"):
        place = f"{path}: image {image.get('id')}"
        sides = [number(image.get(side, "0"), place, side) for side in ("width", "height")]
        shapes = [shape for shape in image if shape.tag not in ("tag", "attribute")]
        boxes = [_box(shape, f"{place}, shape {n}") for n, shape in enumerate(shapes, 1)]
        photo = LabelledPhoto(image.get("name", ""), stated_size(*sides), place, boxes)
        subsets[image.get("subset", "")].append(photo)
    brands = [name.text for name in document.iterfind("meta//label/name") if name.text]
    folders = {subset: path.parent / "images" / subset for subset in subsets if subset}
    roots = {subset: folder for subset, folder in folders.items() if os.path.isdir(folder)}  # noqa: PTH112
    return [
        AnnotationFile(path, photos, brands, roots.get(subset), split_of(subset))
        for subset, photos in subsets.items()
    ]


def _box(shape: Element, place: str) -> LabelledBox:
    def numbers(*keys: str) -> list[float]:
        return [number(shape.get(key, ""), place, key) for key in keys]

    angle = number(shape.get("rotation", "0"), place, "rotation")
    if shape.tag == "box":
        left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
        corners = turned((left, top, right, bottom), angle)
    elif shape.tag == "ellipse":
        x, y, across, down = numbers("cx", "cy", "rx", "ry")
        corners = around_ellipse((x - across, y - down, x + across, y + down), angle)
    elif shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        corners = left, top, left + width, top + height
    elif shape.tag == "polygon" and "," in (points := shape.get("points", "")):
        corners = around([number(value, place, "a point") for value in re.split("[,;]", points)])
    else:
        raise not_a_box(place, f"shape of the kind '{shape.tag}'")
    return LabelledBox(shape.get("label", ""), corners, place)
