"""CVAT's own XML exports, "CVAT for images" and "CVAT for video"."""

import os
import re
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element

from logocli._base import LogocliError
from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    LabelledBox,
    LabelledPhoto,
    LabelledTrack,
    TrackBox,
    ellipse_bounds,
    merge_groups,
    parse_number,
    polygon_bounds,
    rotated_bounds,
    split_of,
    stated_size,
    unsupported_shape,
)
from logocli._formats.labels.voc import parse_xml
from logocli._formats.media.discovery import walk
from logocli._formats.media.signatures import VIDEO_SUFFIXES, suffix_of

_FRAME = re.compile(r"images/(?:.*/)?frame_(\d+)\.(?:png|jpe?g)", re.IGNORECASE)


def read_cvat(path: Path) -> list[AnnotationFile]:
    """Return an annotation file for each subset, since each has its own folder of photos."""
    document = parse_xml(path)
    brands = [name.text for name in document.iterfind("meta//label/name") if name.text]
    if document.find("track") is not None:
        return [AnnotationFile(path, _read_video(document, path), brands)]
    subsets = defaultdict(list)
    for image in document.findall("image"):
        place = f"{path}: image {image.get('id')}"
        sides = [parse_number(image.get(side, "0"), place, side) for side in ("width", "height")]
        shapes = [shape for shape in image if shape.tag not in ("tag", "attribute")]
        boxes = merge_groups(
            (_group(shape), _box(shape, shape.get("label", ""), f"{place}, shape {position}"))
            for position, shape in enumerate(shapes, 1)
        )
        photo = LabelledPhoto(image.get("name", ""), stated_size(*sides), place, boxes)
        subsets[image.get("subset", "")].append(photo)
    folders = {subset: path.parent / "images" / subset for subset in subsets if subset}
    roots = {subset: folder for subset, folder in folders.items() if os.path.isdir(folder)}  # noqa: PTH112
    return [
        AnnotationFile(path, photos, brands, roots.get(subset), split_of(subset))
        for subset, photos in subsets.items()
    ]


def _read_video(document: Element, path: Path) -> list[LabelledPhoto]:
    """Return the frames that were exported as pictures or, without those, the video."""
    if len(document.findall("meta//tasks/task")) > 1:
        raise LogocliError(f"{path} holds the tracks of several videos. Export each task apart.")
    tracks = [
        _track(track, f"{path}: track {track.get('id')}") for track in document.findall("track")
    ]
    sides = (document.findtext(f"meta//original_size/{side}") for side in ("width", "height"))
    size = stated_size(*(parse_number(side or "0", str(path), "a size") for side in sides))
    names = [name for name, entry in walk(path.parent) if not isinstance(entry, OSError)]
    if frames := {int(match[1]): name for name in names if (match := _FRAME.fullmatch(name))}:
        photos: dict[int, LabelledPhoto] = {}
        for position, box, *_ in (box for track in tracks for box in track.boxes):
            name = frames.get(frame := int(position), f"images/frame_{frame:06}.PNG")
            photos.setdefault(frame, LabelledPhoto(name, size, box.place)).boxes.append(box)
        return [photos[frame] for frame in sorted(photos)]
    sources = document.findtext("meta/task/source"), document.findtext("meta//source")
    stated = [name for name in sources if name and suffix_of(name) in VIDEO_SUFFIXES][:1]
    videos = stated or [name for name in names if suffix_of(name) in VIDEO_SUFFIXES]
    if len(videos) != 1:
        raise LogocliError(
            f"{path} does not say which video its tracks are of. Put that one video beside it, or "
            "export the task with its images."
        )
    return [LabelledPhoto(videos[0], size, str(path), tracks=tracks)]


def _track(track: Element, place: str) -> LabelledTrack:
    """CVAT lists a box for every frame, so none need be interpolated."""
    boxes = [
        TrackBox(
            position=parse_number(shape.get("frame"), place, "frame"),
            box=_box(shape, track.get("label", ""), f"{place}, frame {shape.get('frame')}"),
            is_keyframe=shape.get("keyframe") != "0",
            continues=False,
        )
        for shape in track
        if shape.tag != "attribute" and shape.get("outside") != "1"
    ]
    return LabelledTrack(sorted(boxes, key=lambda box: box.position), is_in_seconds=False)


def _group(shape: Element) -> str | None:
    return None if (group := shape.get("group_id", "0")) == "0" else group


def _box(shape: Element, brand: str, place: str) -> LabelledBox:
    def numbers(*keys: str) -> list[float]:
        return [parse_number(shape.get(key, ""), place, key) for key in keys]

    angle = parse_number(shape.get("rotation", "0"), place, "rotation")
    if shape.tag == "box":
        left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
        corners = rotated_bounds((left, top, right, bottom), angle)
    elif shape.tag == "ellipse":
        x, y, radius_x, radius_y = numbers("cx", "cy", "rx", "ry")
        corners = ellipse_bounds((x - radius_x, y - radius_y, x + radius_x, y + radius_y), angle)
    elif shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        corners = left, top, left + width, top + height
    elif shape.tag == "polygon" and "," in (points := shape.get("points", "")):
        corners = polygon_bounds(
            [parse_number(value, place, "a point") for value in re.split("[,;]", points)]
        )
    else:
        raise unsupported_shape(place, f"shape of the kind '{shape.tag}'")
    return LabelledBox(brand, corners, place)
