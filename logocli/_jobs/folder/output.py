"""Writing a run's entries to its results file and its table of totals, in one pass."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

from logocli._formats.results import tables
from logocli._formats.results.entries import Entry, PhotoResult
from logocli._formats.results.exposure import Totals, add_totals, totals_by_file
from logocli._formats.results.writer import writing_coco
from logocli._jobs.folder.summary import Summary


def write_outputs(
    entries: Iterable[Entry],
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
            add_total_rows = enter(tables.writing_table(path, tables.TOTAL_COLUMNS))
        path = enter(draft(summary.output))
        if summary.output.suffix.lower() == ".csv":
            add_rows = enter(tables.writing_table(path, tables.RESULT_COLUMNS))
        else:
            coco = enter(writing_coco(path, info, categories))

        def written() -> Iterator[PhotoResult]:
            for entry in entries:
                summary.count(entry)
                if coco:
                    coco.add(entry)
                if add_rows:
                    add_rows(tables.result_rows(entry))
                if isinstance(entry, PhotoResult) and info["kind"] == "detections":
                    yield entry

        for name, totals in totals_by_file(written()):
            add_totals(summary.found, totals)
            if coco:
                coco.add_appearances(name, totals)
            if add_total_rows:
                unseen = {brand: Totals() for brand in summary.listed if name in summary.videos}
                add_total_rows(tables.total_rows(name, unseen | totals))
        if coco and info["kind"] == "detections":
            coco.add_totals(summary.found)
        if add_total_rows and not summary.videos:
            unseen = {brand: Totals() for brand in summary.listed if brand not in summary.found}
            add_total_rows(tables.total_rows("", unseen))
