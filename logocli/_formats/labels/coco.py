"""COCO annotation files."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NotRequired, TypeVar

from pydantic import AfterValidator, FiniteFloat, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from logocli._base import LogocliError, first_fault
from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    Corners,
    Id,
    LabelledBox,
    LabelledPhoto,
    parse_number,
    polygon_bounds,
    read_json,
    rotated_bounds,
    split_in_column,
    stated_size,
    unsupported_shape,
    xywh_to_corners,
)
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.writer import box_rows
from logocli._formats.storage import Location, as_location, shown

T = TypeVar("T")


def _as_name(value: object) -> str:
    """A `str` of pydantic's would refuse the name of a file that is not in UTF-8."""
    if not isinstance(value, str):
        raise ValueError("it must be text")
    return value


class _Image(TypedDict):
    id: Id
    file_name: Annotated[Any, AfterValidator(_as_name)]
    split: NotRequired[Any]
    width: NotRequired[FiniteFloat | None]
    height: NotRequired[FiniteFloat | None]
    timestamp: NotRequired[Any]


class _Category(TypedDict):
    id: Id
    name: str | int
    supercategory: NotRequired[Any]


class _Annotation(TypedDict):
    id: NotRequired[Id | None]
    image_id: Id
    category_id: Id
    bbox: NotRequired[list[FiniteFloat] | None]
    segmentation: NotRequired[Any]
    iscrowd: NotRequired[bool | None]
    attributes: NotRequired[Any]


class _File(TypedDict):
    info: NotRequired[Any]
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read_coco(path: Path) -> AnnotationFile:
    try:
        file = TypeAdapter(_File).validate_python(read_json(path))
    except ValidationError as error:
        raise LogocliError(
            f"{path} is not a whole COCO file ({first_fault(error)}). Export it again."
        ) from None
    names = _by_id(
        path, "categories", [(entry["id"], str(entry["name"])) for entry in file["categories"]]
    )
    photos = _by_id(
        path, "images", [(image["id"], _photo(path, image)) for image in file["images"]]
    )
    # CVAT, which is known by its attributes, marks every brush mask as a crowd.
    is_from_cvat = any("attributes" in entry for entry in file["annotations"])
    for position, entry in enumerate(file["annotations"], 1):
        annotation_id = entry.get("id")
        place = f"{path}: annotation {position if annotation_id is None else annotation_id}"
        image, category = str(entry["image_id"]), str(entry["category_id"])
        for kind, key, known in ("image", image, photos), ("category", category, names):
            if key not in known:
                raise LogocliError(
                    f"{place} has {kind} {key}, which the file does not list. Correct it."
                )
        corners = _corners(entry, place)
        is_mask = isinstance(entry.get("segmentation"), dict)
        is_crowd = bool(entry.get("iscrowd")) and not (is_from_cvat and is_mask)
        photos[image].boxes.append(LabelledBox(names[category], corners, place, is_crowd=is_crowd))

    # Roboflow's first category is only a heading over the others.
    supercategories = {
        parent
        for entry in file["categories"]
        if isinstance(parent := entry.get("supercategory"), str) and parent != entry["name"]
    }
    photo_ids = {str(image["id"]): image["id"] for image in file["images"]}
    return AnnotationFile(
        path,
        list(photos.values()),
        [name for name in names.values() if name not in supercategories],
        _root(path, file.get("info")),
        photo_ids=list(photo_ids.values()),
        brand_ids={entry["id"]: str(entry["name"]) for entry in file["categories"]},
        is_upright=path.name == "result.json" or "Label Studio" in str(file.get("info")),
    )


def write_coco(
    path: Path,
    photos: Sequence[PhotoResult],
    brands: Sequence[str],
    root: Location | None,
    splits: Sequence[str | None] = (),
) -> None:
    """Write labels. Without a `root`, the photos' names start from the file's own folder."""
    categories = {brand: key for key, brand in enumerate(brands, 1)}
    images = []
    annotations: list[dict[str, Any]] = []
    for image_id, photo in enumerate(photos, 1):
        time = {} if photo.timestamp is None else {"timestamp": photo.timestamp}
        split = {"split": splits[image_id - 1]} if splits else {}
        images.append(
            {
                "id": image_id,
                "file_name": photo.name,
                "width": photo.width,
                "height": photo.height,
                **time,
                **split,
            }
        )
        for label, _, box in box_rows(photo.detections):
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image_id,
                    "category_id": categories[label],
                    "bbox": box,
                    "area": round(box[2] * box[3], 2),
                    "iscrowd": 0,
                    "segmentation": [],
                }
            )
    document = {
        "info": {} if root is None else {"root": shown(root)},
        "licenses": [],
        "categories": [{"id": key, "name": brand} for brand, key in categories.items()],
        "images": images,
        "annotations": annotations,
    }
    path.write_text(json.dumps(document))


def write_results_list(
    path: Path, photos: Sequence[tuple[Id, PhotoResult]], brand_ids: Mapping[str, Id]
) -> int:
    """Write the plain list that `COCO.loadRes` takes, and return its length.

    Brands without an id are left out.
    """
    entries = [
        {"image_id": image_id, "category_id": brand_ids[label], "bbox": box, "score": score}
        for image_id, photo in photos
        for label, score, box in box_rows(photo.detections)
        if label in brand_ids
    ]
    path.write_text(json.dumps(entries))
    return len(entries)


def _by_id(path: Path, kind: str, entries: Sequence[tuple[Id, T]]) -> dict[str, T]:
    known: dict[str, T] = {}
    for key, value in entries:
        if known.setdefault(str(key), value) != value:
            raise LogocliError(
                f"{path}: two different {kind} have the id {key}, so their boxes cannot be told "
                "apart. If files were joined, give them to logocli one by one."
            )
    return known


def _photo(path: Path, image: _Image) -> LabelledPhoto:
    # Other tools put the date of a photo there.
    time = re.fullmatch(r"\d{1,9}(\.\d*)?", str(image.get("timestamp")).strip())
    return LabelledPhoto(
        image["file_name"],
        stated_size(image.get("width"), image.get("height")),
        f"{path}: image {image['id']}",
        timestamp=float(time[0]) if time else None,
        split=split_in_column(str(image.get("split"))),
    )


def _corners(entry: _Annotation, place: str) -> Corners:
    if box := entry.get("bbox"):
        if len(box) != 4:
            raise LogocliError(f"{place} has a bbox of {len(box)} numbers, not 4. Correct it.")
        return rotated_bounds(xywh_to_corners(*box), _rotation(entry.get("attributes"), place))
    polygons = entry.get("segmentation")
    if not (
        isinstance(polygons, list)
        and polygons
        and all(isinstance(polygon, list) and len(polygon) > 5 for polygon in polygons)
    ):
        raise unsupported_shape(
            place, "mask without a bbox" if polygons else "key point or a tag without a bbox"
        )
    return polygon_bounds(
        [parse_number(str(value), place, "a point") for polygon in polygons for value in polygon]
    )


def _rotation(attributes: Any, place: str) -> float:
    """Return the angle in degrees that CVAT stores beside a rotated box, or 0."""
    angle = attributes.get("rotation") if isinstance(attributes, dict) else None
    return parse_number(str(angle or 0), place, "rotation")


def _root(path: Path, info: Any) -> Location | None:
    if not (isinstance(info, dict) and isinstance(info.get("root"), str)):
        return None
    root = as_location(info["root"])
    return path.parent / root if isinstance(root, Path) else root
