"""One or more results files, each with its review applied, as one set of detections."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from logocli._base import Regions, UsageError, brand_key
from logocli._exposure.valuation import REVIEWED
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import PhotoResult, Skipped
from logocli._formats.results.reader import Results
from logocli._formats.storage import Location
from logocli._jobs.paths import PathLike
from logocli._jobs.review.loading import (
    check_marks_used,
    open_corrections,
    photos_root,
    refuse_proposals,
    warn_of_conflicts,
)
from logocli._report.request import ReviewSummary


@dataclass(frozen=True)
class Joined:
    """The `results` hold no boxes: `detections` does. `marks` are the files that corrected them."""

    results: Results
    detections: BoxTable
    root: Location
    review: ReviewSummary
    marks: list[Path]


def read_joined(
    paths: Sequence[Path], marks: Sequence[Path], saved_marks: bool, photos: PathLike | None
) -> Joined:
    if not paths or (len(paths) > 1 and photos is not None):
        raise UsageError("Give one or more results files. --photos is for a single one.")
    parts = [_read(path, marks, saved_marks, photos) for path in paths]
    used = list(dict.fromkeys(file for part in parts for file in part.marks))
    check_marks_used(marks, used)
    return parts[0] if len(parts) == 1 else _join(paths, parts, used)


def _read(path: Path, marks: Sequence[Path], saved_marks: bool, photos: PathLike | None) -> Joined:
    corrections, used = open_corrections(path, marks, saved_marks)
    refuse_proposals(corrections.results, path)
    verdicts = corrections.verdicts()
    warn_of_conflicts(verdicts)
    table = verdicts.table
    checked = replace(table, logos=table.logos.with_columns({REVIEWED: verdicts.is_marked}))
    marked = {*table.photo_numbers[verdicts.is_marked].tolist(), *verdicts.confirmed}
    thresholds = [] if verdicts.threshold is None else [verdicts.threshold]
    return Joined(
        replace(corrections.results, brands=verdicts.brands_of(corrections.results)),
        replace(verdicts, table=checked).detections(),
        photos_root(corrections.results, path, photos),
        ReviewSummary(len(marked), thresholds, len(verdicts.conflicts)),
        used,
    )


def _join(paths: Sequence[Path], parts: Sequence[Joined], marks: list[Path]) -> Joined:
    root, prefixes = _common_root([part.root for part in parts])
    _refuse_repeats(paths, parts, prefixes)
    spellings: dict[str, str] = {}
    for brand in (brand for part in parts for brand in part.results.brands):
        spellings.setdefault(brand_key(brand), brand)
    photos: list[PhotoResult] = []
    skipped, logos, numbers = [], [], []
    for part, prefix in zip(parts, prefixes, strict=True):
        own = part.detections
        numbers.append(own.photo_numbers + len(photos))
        photos += [replace(photo, name=prefix + photo.name) for photo in own.photos]
        skipped += [Skipped(prefix + item.name, item.reason) for item in part.results.skipped]
        labels = [spellings[brand_key(label)] for label in own.logos.labels.tolist()]
        logos.append(Regions(own.logos.boxes, own.logos.scores, labels, own.logos.data))
    info = {
        "listed": all(part.results.listed_brands for part in parts),
        "other_names": {x: y for part in parts for x, y in part.results.other_names.items()},
    }
    merged, reviews = Regions.merge(logos), [part.review for part in parts]
    return Joined(
        Results(photos, list(spellings.values()), skipped, info),
        BoxTable(photos, merged, np.concatenate(numbers), np.ones(len(merged), bool)),
        root,
        ReviewSummary(
            sum(review.pictures for review in reviews),
            sorted({score for review in reviews for score in review.thresholds}),
            sum(review.conflicts for review in reviews),
        ),
        marks,
    )


def _common_root(roots: Sequence[Location]) -> tuple[Location, list[str]]:
    """Return the folder above all the roots, and what each adds to the start of its names."""
    if len(set(roots)) == 1:
        return roots[0], [""] * len(roots)
    folders = [root for root in roots if isinstance(root, Path)]
    if len(folders) < len(roots) or len({folder.anchor for folder in folders}) > 1:
        raise UsageError("Only results of one URL, or of folders on one drive, can be joined.")
    common = Path(os.path.commonpath(folders))
    return common, [
        "".join(f"{x}/" for x in folder.relative_to(common).parts) for folder in folders
    ]


def _refuse_repeats(
    paths: Sequence[Path], parts: Sequence[Joined], prefixes: Sequence[str]
) -> None:
    """A file that is in two results would be counted, and billed, twice."""
    owners: dict[str, int] = {}
    for number, (part, prefix) in enumerate(zip(parts, prefixes, strict=True)):
        if part.results.are_matches:
            raise UsageError(
                f"{paths[number]} holds the matches of a search, which cannot be joined."
            )
        for photo in part.results.photos:
            is_video = photo.timestamp is not None
            for key in filter(None, [prefix + photo.name, photo.digest if is_video else ""]):
                if (owner := owners.setdefault(key, number)) != number:
                    raise UsageError(
                        f"{photo.name} is in both {paths[owner]} and {paths[number]}, and would be "
                        "counted twice. Leave one of them out."
                    )
