"""Reading results: our COCO files, other tools', and plain COCO results lists."""

import json
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from logocli._base.boxes import from_xywh
from logocli._base.errors import LogocliError, PhotoError
from logocli._base.photo import Photo
from logocli._base.regions import Regions
from logocli._formats.labels.dataset import Dataset
from logocli._formats.media.reading import read_picture
from logocli._formats.results.entries import PhotoResult, Skipped
from logocli._formats.results.writer import FORMAT_VERSION, STORED_COLUMNS
from logocli._formats.storage import Location, as_location, locate

_TIMES = ("timestamp", "duration")
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Results:
    """A results file, in memory. `photos` holds the sampled frames of videos too."""

    photos: list[PhotoResult]
    brands: list[str]
    skipped: list[Skipped] = field(default_factory=list)
    info: Mapping[str, Any] = field(default_factory=dict)

    @property
    def root(self) -> Location | None:
        """The folder or URL that the photos' names start from, if the file says."""
        root = self.info.get("root")
        return as_location(root) if isinstance(root, str) else None

    @property
    def are_proposals(self) -> bool:
        return self.info.get("kind") == "proposals"

    def picture(self, photo: PhotoResult) -> Photo:
        """Read one entry's photo or frame again, or raise `PhotoError` with the reason."""
        if self.root is None:
            raise PhotoError("the results do not say where the photos are")
        return read_picture(locate(self.root, photo.name), photo.timestamp)


def read_results(path: Path | str, truth: Dataset | None = None) -> Results:
    """Read a results file. A plain COCO results list needs the `truth` whose ids it uses."""
    path = Path(path)
    if not path.is_file():
        raise LogocliError(f"There is no results file {path}. Run 'logocli detect' first.")
    if path.suffix.lower() == ".csv":
        raise LogocliError(
            f"{path} is a table, which lacks the candidates. Run 'logocli detect' with "
            "-o FILE.json, and use that file."
        )
    try:
        boxes = _Boxes()
        document = json.loads(path.read_text("utf-8-sig"), object_hook=boxes.take)
        if isinstance(document, list):
            document = _with_ids_of(truth, document, path)
        return _parse(document, boxes, path)
    except (OSError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise LogocliError(
            f"{path} is not a whole COCO results file ({cause}). Run 'logocli detect' again."
        ) from None


class _Row(int):
    """Stands in the parsed document for an entry that `_Boxes` holds."""

    __slots__ = ()


class _Boxes:
    """Takes entries as they are parsed, since millions of dictionaries would fill the memory."""

    def __init__(self) -> None:
        self._values = array("d")
        self._ids: dict[str, int] = {}
        self._texts: dict[str, dict[int, str]] = {}

    def take(self, entry: dict[str, Any]) -> Any:
        if "image_id" not in entry or "category_id" not in entry:
            return entry
        image = self._ids.setdefault(str(entry["image_id"]), len(self._ids))
        category = self._ids.setdefault(str(entry["category_id"]), len(self._ids))
        x, y, width, height = entry["bbox"]
        self._values.extend((x, y, width, height, entry.get("score", 1), image, category))
        row = _Row(len(self._values) // 7 - 1)
        for name in STORED_COLUMNS:
            if isinstance(text := entry.get(name), str):
                self._texts.setdefault(name, {})[row] = text[:_LONGEST_TEXT]
        return row

    def by_image(
        self, rows: Sequence[Any], images: Mapping[str, Any], brands: Mapping[str, str]
    ) -> dict[str, Regions]:
        if not all(isinstance(row, _Row) for row in rows):
            raise ValueError("an entry lacks 'image_id' or 'category_id'")
        if not rows:
            return {}
        table, ids = np.frombuffer(self._values).reshape(-1, 7)[rows], list(self._ids)
        owners, categories = table[:, 5:].T.astype(int)
        is_image, is_brand = (np.array([key in known for key in ids]) for known in (images, brands))
        if not (listed := is_image[owners] & is_brand[categories]).all():
            number = listed.argmin() + 1
            raise ValueError(f"entry {number} has an image or a category that is not listed")
        # A box of no area overlaps nothing, but it still counts as a detection.
        table[:, 2:4] = table[:, 2:4].clip(min=0.01)
        corners, order = from_xywh(table[:, :4]), np.argsort(owners, kind="stable")
        return {
            ids[owners[own[0]]]: Regions(
                corners[own],
                table[own, 4],
                [brands[ids[key]] for key in categories[own]],
                {
                    name: [texts.get(rows[index], "") for index in own]
                    for name, texts in self._texts.items()
                },
            )
            for own in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)
        }


def _with_ids_of(truth: Dataset | None, entries: list[Any], path: Path) -> dict[str, Any]:
    if truth is None or not truth.photo_ids:
        raise LogocliError(
            f"{path} is a plain results list, which names no photos. Use it with the one COCO "
            "ground truth whose ids it has."
        )
    examples = {key: truth.examples[number] for key, number in truth.photo_ids.items()}
    images = [
        {"id": key, "file_name": own.name, "width": own.width, "height": own.height}
        for key, own in examples.items()
    ]
    categories = [
        {"id": key, "name": name} for key, name in truth.annotation_files[0].brand_ids.items()
    ]
    return {"images": images, "categories": categories, "annotations": entries}


def _seconds(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) else None


def _joined(photos: list[PhotoResult]) -> list[PhotoResult]:
    """Make one entry of a photo that is listed twice."""
    by_title: dict[str, PhotoResult] = {}
    for photo in photos:
        if (first := by_title.setdefault(photo.title, photo)) is not photo:
            by_title[photo.title] = replace(
                first,
                detections=Regions.merge([first.detections, photo.detections]),
                candidates=Regions.merge([first.candidates, photo.candidates]),
            )
    return list(by_title.values())


def _parse(document: Mapping[str, Any], boxes: _Boxes, path: Path) -> Results:
    info = document.get("info") or {}
    if info.get("format_version", 0) > FORMAT_VERSION:
        raise LogocliError(f"{path} was written by a newer logocli. Upgrade logocli.")
    brands = {str(entry["id"]): str(entry["name"]) for entry in document["categories"]}
    images = {str(entry["id"]): entry for entry in document["images"]}
    if len(images) < len(document["images"]):
        raise ValueError("two images have one id")
    detections = boxes.by_image(document["annotations"], images, brands)
    candidates = boxes.by_image(document.get("candidates", []), images, brands)
    nothing = Regions.empty()
    # Other tools on Windows write backslashes; in a name of ours, one is part of the name.
    separator = "/" if "format_version" in info else "\\"
    photos = [
        PhotoResult(
            image["file_name"].replace(separator, "/"),
            int(image["width"]),
            int(image["height"]),
            detections.get(key, nothing),
            candidates.get(key, nothing),
            *(_seconds(image.get(name)) for name in _TIMES),
        )
        for key, image in images.items()
    ]
    skipped = [Skipped(item["file_name"], item["reason"]) for item in document.get("skipped", ())]
    return Results(_joined(photos), list(brands.values()), skipped, info)
