"""Writing a run's entries to its results file and its table of totals."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from logocli._exposure.rows import SUMMARY_COLUMNS, appearance_fields, summary_rows, total_fields
from logocli._exposure.totals import (
    Totals,
    add_totals,
    shares_of_seconds,
    table_totals_by_file,
    tables_of_files,
)
from logocli._exposure.tracks import Track, tracks_in
from logocli._exposure.unlisted import count_unlisted, merge_misreadings
from logocli._formats.results import tables
from logocli._formats.results.entries import Entry, PhotoResult
from logocli._formats.results.writer import CocoWriter, plugin_columns, writing_coco
from logocli._jobs.folder.summary import Summary


def write_outputs(
    entries: Callable[[], Iterable[Entry]],
    info: Mapping[str, Any],
    categories: Sequence[str],
    summary: Summary,
    totals_file: Path | None,
    draft: Callable[[Path], AbstractContextManager[Path]],
) -> None:
    """Fill in `summary` too. `draft` gives the temporary path at which to write each file."""
    with ExitStack() as stack:
        enter = stack.enter_context
        coco = add_rows = add_total_rows = None
        if totals_file:
            path = enter(draft(totals_file))
            add_total_rows = enter(tables.writing_table(path, SUMMARY_COLUMNS))
        path = enter(draft(summary.output))
        if summary.output.suffix.lower() == ".csv":
            found = (entry.detections for entry in entries() if isinstance(entry, PhotoResult))
            further = sorted({name for regions in found for name in plugin_columns(regions)})
            add_rows = enter(tables.writing_table(path, [*tables.RESULT_COLUMNS, *further]))
        else:
            coco = enter(writing_coco(path, info, categories))

        def written() -> Iterator[PhotoResult]:
            for entry in entries():
                summary.count(entry)
                if coco:
                    coco.add(entry)
                if add_rows:
                    add_rows(tables.result_rows(entry, further))
                if isinstance(entry, PhotoResult) and info["kind"] == "detections":
                    yield entry

        for table in tables_of_files(written()):
            rows = np.arange(len(table))
            count_unlisted(table, rows, summary.unlisted)
            if coco:
                _add_tracks(coco, tracks_in(table[~table.is_still]))
            for name, totals in table_totals_by_file(table, rows).items():
                add_totals(summary.found, totals)
                if coco:
                    _add_appearances(coco, name, totals)
                if add_total_rows:
                    listed = summary.listed if name in summary.videos else []
                    add_total_rows(summary_rows(name, {x: Totals() for x in listed} | totals))
        summary.unlisted = merge_misreadings(summary.unlisted)
        if coco and info["kind"] == "detections":
            _add_totals(coco, summary.found)
        if add_total_rows and not summary.videos:
            unseen = {brand: Totals() for brand in summary.listed if brand not in summary.found}
            add_total_rows(summary_rows("", unseen))


def _add_tracks(coco: CocoWriter, tracks: Iterable[Track]) -> None:
    for track in (track for track in tracks if track.id):
        coco.append(
            "tracks",
            id=track.id,
            file_name=track.name,
            category_id=coco.category_ids[track.brand],
            start=track.start,
            end=track.end,
            shot=track.shot,
            score=round(track.score, 6),
            text=track.text,
            motion=track.motion,
            asset=track.asset,
        )


def _add_appearances(coco: CocoWriter, name: str, by_brand: Mapping[str, Totals]) -> None:
    for brand, totals in by_brand.items():
        for fields in map(appearance_fields, totals.appearances):
            coco.append(
                "appearances", file_name=name, category_id=coco.category_ids[brand], **fields
            )


def _add_totals(coco: CocoWriter, by_brand: Mapping[str, Totals]) -> None:
    shares = shares_of_seconds(by_brand)
    for brand, number in coco.category_ids.items():
        fields = total_fields(by_brand.get(brand, Totals()), shares.get(brand, 0))
        coco.append("totals", category_id=number, **fields)
