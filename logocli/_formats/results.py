"""Results as a COCO file."""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from logocli._base.boxes import to_xywh
from logocli._base.regions import Regions
from logocli._formats.entries import PhotoResult as PhotoResult
from logocli._formats.entries import Skipped as Skipped
from logocli._formats.outputs import move_aside, replacing

FORMAT_VERSION = 1
PROPOSAL_LABEL = "region"


def write_results(
    path: Path,
    info: Mapping[str, Any],
    brands: Sequence[str],
    results: Iterable[PhotoResult | Skipped],
) -> Path | None:
    """Write results as they come. Return where a different job's file was moved, if one was."""
    categories = {brand: number for number, brand in enumerate(brands, 1)}
    # The first line identifies the job, so that it can be compared without reading further.
    head = f'{{"info": {json.dumps({"format_version": FORMAT_VERSION, **info})},\n'
    with replacing(path) as temporary, ExitStack() as stack:
        lists = {
            name: _SpooledList(stack.enter_context(tempfile.TemporaryFile("w+", dir=path.parent)))
            for name in ("licenses", "categories", "images", "annotations", "candidates", "skipped")
        }
        lists["categories"].extend({"id": n, "name": brand} for brand, n in categories.items())
        for result in results:
            _spool(result, lists, categories)
        with temporary.open("w", encoding="ascii", newline="\n") as file:
            file.write(head)
            for number, (name, entries) in enumerate(lists.items(), 1):
                file.write(f'"{name}": [')
                entries.copy_to(file)
                file.write("],\n" if number < len(lists) else "]}\n")
        return move_aside(path) if _is_another_job(path, head) else None


class _SpooledList:
    """A JSON list that grows on disk."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self.count = 0

    def extend(self, entries: Iterable[Mapping[str, Any]]) -> None:
        for entry in entries:
            self._file.write((",\n" if self.count else "\n") + json.dumps(entry))
            self.count += 1

    def copy_to(self, file: IO[str]) -> None:
        self._file.seek(0)
        shutil.copyfileobj(self._file, file)


def _spool(
    result: PhotoResult | Skipped, lists: Mapping[str, _SpooledList], categories: Mapping[str, int]
) -> None:
    if isinstance(result, Skipped):
        lists["skipped"].extend([{"file_name": result.name, "reason": result.reason}])
        return
    image_id = lists["images"].count + 1
    size = {"width": result.width, "height": result.height}
    lists["images"].extend([{"id": image_id, "file_name": result.name, **size}])
    for name, regions in ("annotations", result.detections), ("candidates", result.candidates):
        lists[name].extend(_annotations(regions, lists[name].count + 1, image_id, categories))


def _annotations(
    regions: Regions, first_id: int, image_id: int, categories: Mapping[str, int]
) -> Iterator[dict[str, Any]]:
    boxes = to_xywh(regions.boxes.astype(float)).round(2).tolist()
    rows = zip(boxes, regions.scores.tolist(), regions.labels, strict=True)
    for number, (box, score, label) in enumerate(rows, first_id):
        yield {
            "id": number,
            "image_id": image_id,
            "category_id": categories[label],
            "bbox": box,
            "score": float(f"{score:.6g}"),
            "area": round(box[2] * box[3], 2),
            "iscrowd": 0,
        }


def _is_another_job(path: Path, head: str) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as file:
        return file.read(len(head)) != head.encode()
