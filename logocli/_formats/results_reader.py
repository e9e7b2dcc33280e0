"""Reading results: our COCO files, other tools', and plain COCO results lists."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from logocli._base.boxes import from_xywh
from logocli._base.errors import LogocliError
from logocli._base.regions import Regions
from logocli._formats.labels.dataset import Dataset
from logocli._formats.results import FORMAT_VERSION, PhotoResult, Skipped


@dataclass(frozen=True)
class Results:
    """A results file, in memory."""

    photos: list[PhotoResult]
    brands: list[str]
    skipped: list[Skipped] = field(default_factory=list)
    info: Mapping[str, Any] = field(default_factory=dict)

    @property
    def root(self) -> Path | None:
        """The folder that the photos' names start from, if the file says."""
        return Path(self.info["root"]) if "root" in self.info else None

    @property
    def are_proposals(self) -> bool:
        return self.info.get("kind") == "proposals"


def read_results(path: Path | str, truth: Dataset | None = None) -> Results:
    """Read a results file. A plain COCO results list needs the `truth` whose ids it uses."""
    path = Path(path)
    if not path.is_file():
        raise LogocliError(f"There is no results file {path}. Run 'logocli detect' first.")
    try:
        document = json.loads(path.read_bytes())
        if isinstance(document, list):
            document = _with_ids_of(truth, document, path)
        return _parse(document, path)
    except (OSError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise LogocliError(
            f"{path} is not a whole COCO results file ({cause}). Run 'logocli detect' again."
        ) from None


def _with_ids_of(truth: Dataset | None, entries: list[Any], path: Path) -> dict[str, Any]:
    if truth is None or len(truth.sheets) != 1 or not truth.sheets[0].photo_ids:
        raise LogocliError(
            f"{path} is a plain results list, which names no photos. Use it with the one COCO "
            "ground truth whose ids it has."
        )
    sheet = truth.sheets[0]
    sizes = {example.name: (example.width, example.height) for example in truth.examples}
    images = [
        {"id": key, "file_name": name, "width": sizes[name][0], "height": sizes[name][1]}
        for key, name in sheet.photo_ids.items()
    ]
    categories = [{"id": key, "name": name} for key, name in sheet.brand_ids.items()]
    return {"images": images, "categories": categories, "annotations": entries}


def _parse(document: Mapping[str, Any], path: Path) -> Results:
    info = document.get("info") or {}
    if info.get("format_version", 0) > FORMAT_VERSION:
        raise LogocliError(f"{path} was written by a newer logocli. Upgrade logocli.")
    brands = {str(entry["id"]): str(entry["name"]) for entry in document["categories"]}
    images = {str(entry["id"]): entry for entry in document["images"]}
    detections = _by_image(document["annotations"], images, brands)
    candidates = _by_image(document.get("candidates", ()), images, brands)
    nothing = Regions.empty()
    photos = [
        PhotoResult(
            image["file_name"].replace("\\", "/"),
            int(image["width"]),
            int(image["height"]),
            detections.get(key, nothing),
            candidates.get(key, nothing),
        )
        for key, image in images.items()
    ]
    skipped = [Skipped(item["file_name"], item["reason"]) for item in document.get("skipped", ())]
    return Results(photos, list(brands.values()), skipped, info)


def _by_image(
    entries: Iterable[Mapping[str, Any]], images: Mapping[str, Any], brands: Mapping[str, str]
) -> dict[str, Regions]:
    grouped = defaultdict(list)
    for number, entry in enumerate(entries, 1):
        if str(entry["image_id"]) not in images or str(entry["category_id"]) not in brands:
            raise ValueError(f"entry {number} has an image or a category that is not listed")
        # A box of no area overlaps nothing, but it still counts as a detection.
        x, y, width, height = entry["bbox"]
        box = x, y, max(width, 0.01), max(height, 0.01)
        row = box, entry.get("score", 1), brands[str(entry["category_id"])]
        grouped[str(entry["image_id"])].append(row)
    columns = ((key, *zip(*rows, strict=True)) for key, rows in grouped.items())
    return {
        key: Regions(from_xywh(np.array(boxes, float)), scores, labels)
        for key, boxes, scores, labels in columns
    }
