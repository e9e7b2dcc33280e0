"""From a file or a folder that a user names to the annotation files in it, of any format."""

import csv
import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from logocli._base.errors import LogocliError
from logocli._formats.labels.annotation_file import AnnotationFile, home_of, split_of
from logocli._formats.labels.coco import read_coco
from logocli._formats.labels.crops import read_crops
from logocli._formats.labels.cvat import read_cvat
from logocli._formats.labels.label_studio import read_label_studio
from logocli._formats.labels.table import find_header, read_table
from logocli._formats.labels.voc import read_voc
from logocli._formats.labels.yolo import LABEL_LINE, YAML_SUFFIXES, read_yolo
from logocli._formats.media.discovery import head_of, walk
from logocli._formats.media.signatures import PHOTO_SUFFIXES, is_photo, suffix_of
from logocli._formats.outputs import OUTPUT_MARKER

Split = Literal["train", "val"]

_START_CHARACTERS = 1 << 16
_TABLE_SUFFIXES = (".csv", ".tsv")
_CLASS_LISTS = re.compile(r"classes\.txt|.*\.names|_darknet\.labels")
_SUFFIXES = (".json", ".xml", *_TABLE_SUFFIXES, *YAML_SUFFIXES)
_FORMATS = "COCO, Pascal VOC, YOLO, CSV, CVAT or Label Studio labels"


def read_annotation_files(source: Path, split: Split | None) -> list[AnnotationFile]:
    """Read an annotation file, or those in a folder. Of several splits, keep the one wanted."""
    if not source.exists():
        raise LogocliError(f"There is no file or folder {source}. Check the path.")
    source = Path(os.path.abspath(source))  # noqa: PTH100 Links stay as given.
    annotation_files = _read_folder(source) if source.is_dir() else _read_file(source)
    present = sorted({annotations.split for annotations in annotation_files if annotations.split})
    if split is None or len(present) < 2:
        return annotation_files
    wanted = split if split in present else {"train": "val", "val": "test"}[split]
    note = "Of the splits in %s (%s), reading %s."
    logging.getLogger("logocli").warning(note, source, ", ".join(present), wanted)
    return [
        annotations for annotations in annotation_files if (annotations.split or "train") == wanted
    ]


def is_results_file(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() == ".json" and _kind(path) == "results"


def _read_file(path: Path) -> list[AnnotationFile]:
    suffix = path.suffix.lower()
    if suffix in YAML_SUFFIXES or _CLASS_LISTS.fullmatch(path.name.lower()):
        return read_yolo(path)
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise LogocliError(f"{path} is a workbook. Save it as CSV (UTF-8), and give that.")
    if suffix == ".zip":
        raise LogocliError(f"{path} is an archive. Unpack it, and give the folder.")
    if suffix in (*_TABLE_SUFFIXES, ".txt"):
        return [read_table(path)]
    if suffix == ".xml":
        return [read_cvat(path) if _kind(path) == "cvat" else read_voc([path])]
    if suffix == ".json":
        return [read_label_studio(path) if _start(path).startswith("[") else read_coco(path)]
    raise LogocliError(f"{path} is no annotation file. Give {_FORMATS}, or their folder.")


def _read_folder(folder: Path) -> list[AnnotationFile]:
    entries = {}
    for name, entry in walk(folder):
        if isinstance(entry, OSError):
            raise LogocliError(f"Cannot read {folder / name}: {entry.strerror}. Check its rights.")
        entries[name] = entry
    names = sorted(entries)
    paths = [folder / name for name in names if _may_be_labels(name)]
    kinds = {path: _kind(path) for path in paths}
    if groups := _groups({path: kind for path, kind in kinds.items() if kind}):
        return [
            annotations
            for files in groups
            for annotations in _read_group(folder, files, kinds, paths)
        ]
    if annotation_files := _part_of_yolo(folder):
        return annotation_files
    if any(LABEL_LINE.match(head_of(entries[x])) for x in names if suffix_of(x) == ".txt"):
        raise LogocliError(
            f"{folder} holds YOLO labels, but not the names of their classes. Add classes.txt, "
            "with one name a line."
        )
    results = [path for path, kind in kinds.items() if kind == "results"]
    if results and not (folder / OUTPUT_MARKER).exists():
        raise LogocliError(
            f"{folder} holds no annotation file: {results[0].name} holds results. To take those "
            "for labels, name that file; if this is a folder of crops, move it out."
        )
    # A file at the top is more likely labels that are damaged: its reader says how.
    doubtful = [path for path in paths if path.parent == folder and not kinds[path]]
    photos = [x for x in names if suffix_of(x) in PHOTO_SUFFIXES or is_photo(head_of(entries[x]))]
    if not doubtful and (annotation_files := read_crops(folder, photos)):
        return annotation_files
    if len(doubtful) == 1:
        return _read_file(doubtful[0])
    raise LogocliError(
        f"{folder} holds no annotation file. Give {_FORMATS}, or a folder of crops for each brand."
    )


def _may_be_labels(name: str) -> bool:
    return suffix_of(name) in _SUFFIXES or bool(_CLASS_LISTS.fullmatch(name.rpartition("/")[2]))


def _start(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(_START_CHARACTERS).lstrip()


def _kind(path: Path) -> str | None:
    """Tell labels from results, sidecars and whatever else lies among photos."""
    if not path.is_file():
        return None
    suffix, start = path.suffix.lower(), _start(path)
    if suffix == ".json":
        if re.search(r'"kind":\s*"(detections|proposals)"', start):
            return "results"
        marks = r'"(images|annotations|rectanglelabels|polygonlabels)"\s*:\s*\['
        is_damaged = "annotations" in path.name.lower() and not start
        return "json" if is_damaged or re.search(marks, start) else None
    if suffix == ".xml":
        found = re.search(r"<annotation(s?)[\s>]", start)
        return found and ("cvat" if found[1] else "voc")
    if suffix in _TABLE_SUFFIXES:
        try:
            header = find_header(start)
        except csv.Error:
            return None
        return None if header is None else "results" if "skipped" in header.columns else "table"
    is_settings = suffix in YAML_SUFFIXES
    return "yolo" if not is_settings or re.search(r"^names\s*:", start, re.MULTILINE) else None


def _groups(kinds: dict[Path, str]) -> list[list[Path]]:
    """Return the label files of each data set. One within another's folder is left out."""
    homes: dict[Path, list[Path]] = defaultdict(list)
    home_for = cache(home_of)
    for path, kind in kinds.items():
        if kind != "results":
            homes[home_for(path.parent)].append(path)
    # A bare list of class names often lies beside labels of another format.
    others = any(kind not in ("results", "yolo") for kind in kinds.values())
    kept = {
        home: [x for x in files if not (others and _CLASS_LISTS.fullmatch(x.name.lower()))]
        for home, files in homes.items()
    }
    kept = {home: files for home, files in kept.items() if files}
    # A VOC file speaks for one photo only, so those in the folders below are part of its set.
    whole = {home for home, files in kept.items() if kinds[files[0]] != "voc"}
    return [files for home, files in kept.items() if whole.isdisjoint(home.parents)]


def _read_group(
    top: Path, files: Sequence[Path], kinds: dict[Path, str | None], all_files: Iterable[Path]
) -> list[AnnotationFile]:
    formats = {kinds[path] for path in files}
    if formats == {"yolo"}:
        settings = [path for path in files if path.suffix.lower() in YAML_SUFFIXES]
        if len(settings) < 2:
            annotation_files = read_yolo((settings or files)[0])
            # A list of classes may be repeated in each split's folder.
            split = split_of(files[0].parent.relative_to(top).as_posix()) if not files[1:] else None
            return [
                replace(annotations, split=annotations.split or split)
                for annotations in annotation_files
            ]
    elif formats == {"voc"}:
        # Every XML file beside a VOC file is read, so that a damaged one is reported.
        folders: dict[Path, list[Path]] = {path.parent: [] for path in files}
        for path in all_files:
            if path.suffix.lower() == ".xml" and path.parent in folders:
                folders[path.parent].append(path)
        return [
            replace(read_voc(members), split=split_of(folder.relative_to(top).as_posix()))
            for folder, members in folders.items()
        ]
    elif len(formats) == 1:
        splits = [split_of(path.relative_to(top).as_posix()) for path in files]
        if len(files) == 1 or (None not in splits and len(set(splits)) == len(splits)):
            pairs = zip(files, splits, strict=True)
            return [replace(_read_file(path)[0], split=split) for path, split in pairs]
    one_of_each = {(kinds[path], kinds[path] == "voc" or path): path for path in files}
    shown = ", ".join(str(path.relative_to(top)) for path in [*one_of_each.values()][:4])
    raise LogocliError(f"{top} holds several sets of labels ({shown}). Name the one to read.")


def _part_of_yolo(folder: Path) -> list[AnnotationFile]:
    """Read a folder such as `valid` or `images/val`, whose class names lie above it."""
    for home in folder.parents[:2]:
        first = folder.relative_to(home).parts[0]
        if first in ("images", "labels") or split_of(first):
            for path in sorted(home.iterdir(), key=lambda x: x.suffix not in YAML_SUFFIXES):
                if _may_be_labels(path.name) and _kind(path) == "yolo":
                    return [
                        annotations for annotations in read_yolo(path, folder) if annotations.photos
                    ]
    return []
