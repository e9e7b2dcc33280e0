"""CVAT's own XML export, "CVAT for images"."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from logocli._base.errors import LogocliError
from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    LabelledBox,
    LabelledPhoto,
    around,
    number,
    stated_size,
    turned,
)
from logocli._formats.labels.voc import parse_xml


def read_cvat(path: Path) -> AnnotationFile:
    document = parse_xml(path)
    if document.find("track") is not None:
        raise LogocliError(f"{path} holds CVAT's video tracks. Export it as COCO, with its images.")
    photos = []
    for image in document.findall("image"):
        place = f"{path}: image {image.get('id')}"
        sides = [number(image.get(side, "0"), place, side) for side in ("width", "height")]
        shapes = [shape for shape in image if shape.tag not in ("tag", "attribute")]
        boxes = [_box(shape, f"{place}, shape {n}") for n, shape in enumerate(shapes, 1)]
        photos.append(LabelledPhoto(image.get("name", ""), stated_size(*sides), place, boxes))
    brands = [name.text for name in document.iterfind("meta//label/name") if name.text]
    return AnnotationFile(path, photos, brands)


def _box(shape: Element, place: str) -> LabelledBox:
    if shape.tag == "box":
        left, top, right, bottom, angle = (
            number(shape.get(key, "0" if key == "rotation" else ""), place, key)
            for key in ("xtl", "ytl", "xbr", "ybr", "rotation")
        )
        corners = turned((left, top, right, bottom), angle)
    elif shape.tag == "polygon" and "," in (points := shape.get("points", "")):
        corners = around([number(value, place, "a point") for value in re.split("[,;]", points)])
    else:
        raise LogocliError(f"{place} is a {shape.tag}, not a box or a polygon. Export it as COCO.")
    return LabelledBox(shape.get("label", ""), corners, place)
