"""Writing labels or detections in another format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from logocli._base import LogocliError, Regions, UsageError, split_query, suggest
from logocli._formats.labels.annotation_file import Id
from logocli._formats.labels.coco import write_coco, write_results_list
from logocli._formats.labels.dataset import Dataset, read_dataset
from logocli._formats.labels.export import check_unchanged, export_photos
from logocli._formats.labels.sources import is_results_file
from logocli._formats.labels.table import write_table
from logocli._formats.labels.voc import PHOTO_FOLDER, write_image_set, write_voc
from logocli._formats.labels.yolo import write_yolo
from logocli._formats.media.pages import split_page
from logocli._formats.outputs import (
    check_output,
    inherit_permissions,
    mark_folder,
    publishing,
    replacing,
)
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.reader import Results
from logocli._formats.storage import Location, locate, relative_name, shared_start
from logocli._jobs.paths import PathLike, Paths, as_paths
from logocli._jobs.review.loading import check_marks_used, open_corrections, warn_of_conflicts
from logocli._metrics.pairing import pair_brands, pair_photos

# The suffix of each format that can be a file without its photos.
_FORMATS = {"coco": ".json", "voc": None, "yolo": None, "csv": ".csv", "coco-results": ".json"}


@dataclass(frozen=True)
class Converted:
    """What was written, and the new name of any file that stood in its place.

    Attributes:
        marks: The files of a review's corrections that were taken in.
    """

    photos: int
    boxes: int
    moved_aside: Path | None = None
    marks: Sequence[Path] = ()


def convert(
    data: PathLike,
    output: PathLike,
    *,
    to: str,
    min_score: float | None = None,
    truth: PathLike | None = None,
    aliases: Mapping[str, str] | None = None,
    marks: Paths = (),
    saved_marks: bool = True,
) -> Converted:
    """Write labels or a results file as `coco`, `voc`, `yolo`, `csv` or `coco-results`.

    Args:
        output: A new folder, which gets the photos too. For `coco`, `csv` and `coco-results`, a
            name that ends in `.json` or `.csv` gets the labels alone.
        min_score: One threshold in place of the model's or the review's, for results.
        truth: For `coco-results`, the COCO ground truth whose ids to use.
        aliases: Pairs of names for one brand, in `data` and in `truth`.
        marks: Further files of a review's corrections, or older pages that were saved with them.
        saved_marks: Whether to take in the marks that `review` keeps beside the results.
    """
    to = to.lower()
    output = Path(output)
    _check_request(to, output, truth)
    dataset, used_marks = None, list[Path]()
    if is_results_file(Path(data)):
        corrections, used_marks = open_corrections(Path(data), as_paths(marks), saved_marks)
        check_marks_used(as_paths(marks), used_marks)
        verdicts = corrections.verdicts(min_score)
        warn_of_conflicts(verdicts)
        source = verdicts.corrected(corrections.results)
    else:
        source, dataset = _read_labels(Path(data), min_score, as_paths(marks))
    labelled = dataset if truth is None else read_dataset([truth])
    boxes = sum(len(photo.detections) for photo in source.photos)
    splits = [split or "train" for split in dataset.splits] if dataset else []
    splits = splits if len(set(splits)) > 1 else []
    if to != "coco-results" and output.suffix.lower() != _FORMATS[to]:
        _write_folder(source, to, output, splits, has_scores=dataset is None)
        return Converted(len(source.photos), boxes, marks=used_marks)

    inputs = [path for known in (dataset, labelled) if known for path in known.files()]
    check_output(output, [Path(data), *inputs, *used_marks])
    if to != "coco-results" and isinstance(root := source.root, Path):
        # Labels alone can be written without the photos, so only those at hand are checked.
        present = [
            photo
            for photo in source.photos
            if photo.digest and Path(split_page(root / photo.name)[0]).is_file()
        ]
        check_unchanged(present, root)
    moved: dict[Path, Path] = {}
    with publishing(output, moved) as temporary:
        if to == "coco":
            write_coco(temporary, source.photos, source.brands, source.root, splits)
        elif to == "csv":
            write_table(temporary, _relative_to(output.parent, source), dataset is None, splits)
        else:
            ids = _coco_ids(source, labelled, aliases or {}, is_required=truth is not None)
            boxes = write_results_list(temporary, *ids)
    return Converted(len(source.photos), boxes, moved.get(output), used_marks)


def _check_request(to: str, output: Path, truth: PathLike | None) -> None:
    if to not in _FORMATS:
        raise UsageError(f"There is no format called '{to}'. {suggest(to, _FORMATS)}")
    if truth is not None and to != "coco-results":
        raise UsageError("--gt gives the ids for '--to coco-results'. Drop it for other formats.")
    suffix = output.suffix.lower()
    if suffix != _FORMATS[to] and suffix in (".json", ".csv", ".xml", ".txt", ".yaml", ".zip"):
        wanted = f"a {_FORMATS[to]} file or " if _FORMATS[to] else ""
        raise UsageError(f"{output} does not suit the format {to}. Give {wanted}a new folder.")


def _read_labels(
    data: Path, min_score: float | None, marks: Sequence[Path]
) -> tuple[Results, Dataset]:
    if marks:
        raise UsageError(f"{data} holds labels, and marks correct results. Drop --marks.")
    if min_score is not None:
        raise UsageError(f"{data} holds labels, which have no scores. Drop --min-score.")
    dataset = read_dataset([data])
    locations = [
        path.as_posix() if isinstance(path, Path) else split_query(path)[0]
        for path in dataset.paths
    ]
    root = "/".join(shared_start([location.split("/")[:-1] for location in locations])) + "/"
    photos = [
        PhotoResult(
            location[len(root) :],
            example.width,
            example.height,
            example.truth,
            Regions.empty(),
            time,
        )
        for example, location, time in zip(
            dataset.examples, locations, dataset.timestamps, strict=True
        )
    ]
    return Results(photos, dataset.brands, info={"root": root}), dataset


def _root(source: Results) -> Location:
    if source.root is None:
        raise LogocliError("The results do not say where the photos are. Set their 'info.root'.")
    return source.root


def _relative_to(folder: Path, source: Results) -> list[PhotoResult]:
    """Return the photos named relative to `folder`, since a CSV table has no root field."""
    root = _root(source)
    if isinstance(root, str):
        raise UsageError("A table cannot point to photos at URLs. Give a folder as the output.")
    start = Path(relative_name(root, folder))
    return [replace(photo, name=(start / photo.name).as_posix()) for photo in source.photos]


def _write_folder(
    source: Results, to: str, output: Path, splits: Sequence[str], has_scores: bool
) -> None:
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise UsageError(f"{output} exists and holds other files. Give a new or empty folder.")
    with replacing(output.resolve()) as folder:
        mark_folder(folder)
        photo_folder = folder / {"voc": PHOTO_FOLDER, "yolo": "images"}.get(to, "")
        exported = {}
        for split in dict.fromkeys(splits) or [""]:
            photos = [
                photo
                for index, photo in enumerate(source.photos)
                if not splits or splits[index] == split
            ]
            shared_parts = (
                shared_start(photo.name.split("/")[:-1] for photo in photos) if splits else []
            )
            prefix = "".join(f"{part}/" for part in shared_parts)
            photos = [replace(photo, name=photo.name.removeprefix(prefix)) for photo in photos]
            exported[split] = export_photos(
                photos, locate(_root(source), prefix), photo_folder, f"{split}/"
            )
        _write_labels(folder, to, exported, source.brands, has_scores)
        if output.exists():
            inherit_permissions(folder, output)
            output.resolve().rmdir()


def _write_labels(
    folder: Path,
    to: str,
    splits: Mapping[str, list[PhotoResult]],
    brands: Sequence[str],
    has_scores: bool,
) -> None:
    """Write the label files. Each photo's name starts with its split, if there are any."""
    photos = [photo for members in splits.values() for photo in members]
    if to == "yolo":
        write_yolo(folder, photos, brands, list(filter(None, splits)))
    elif to == "csv":
        column = [split for split, members in splits.items() for _ in members if split]
        write_table(folder / "annotations.csv", photos, has_scores, column)
    elif to == "voc":
        write_voc(folder, photos)
        for split in filter(None, splits):
            write_image_set(folder, split, splits[split])
    else:
        for split, members in splits.items():
            within = [
                replace(photo, name=photo.name.removeprefix(f"{split}/")) for photo in members
            ]
            write_coco(folder / split / "annotations.json", within, brands, None)


def _coco_ids(
    source: Results, truth: Dataset | None, aliases: Mapping[str, str], is_required: bool
) -> tuple[Sequence[tuple[Id, PhotoResult]], Mapping[str, Id]]:
    """Return the ground truth's ids for photos and brands, or else numbers from 1."""
    if truth is None or not truth.photo_ids:
        if is_required:
            raise UsageError("Only COCO labels have ids. Convert the ground truth to COCO first.")
        brand_ids = {brand: number for number, brand in enumerate(source.brands, 1)}
        return list(enumerate(source.photos, 1)), brand_ids
    pairs = pair_photos(truth, source)
    photo_ids = {number: key for key, number in reversed(truth.photo_ids.items())}
    true_ids = {name: key for key, name in truth.annotation_files[0].brand_ids.items()}
    names = pair_brands(list(true_ids), source.brands, aliases, source.other_names)
    if not names:
        raise LogocliError("The ground truth and the results share no brand. Use --alias.")
    photos = [(photo_ids[number], photo) for number, photo in enumerate(pairs) if photo]
    return photos, {brand: true_ids[name] for brand, name in names.items()}
