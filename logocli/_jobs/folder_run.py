"""What `detect` and `propose` share: every photo through the workers, into one results file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from logocli._base.photo import Photo
from logocli._batch.pool import Pool
from logocli._batch.worker import Failure
from logocli._formats.discovery import Listing
from logocli._formats.photos import read_photo
from logocli._formats.results import PhotoResult, Skipped, write_results
from logocli._jobs.summary import Summary
from logocli._pipeline.model import Findings

Finder = Callable[[str, Photo], Findings]


@dataclass(frozen=True)
class _PhotoTask:
    root: Path
    find: Finder

    def __call__(self, name: str) -> PhotoResult:
        photo = read_photo(self.root / name)
        return PhotoResult(name, photo.width, photo.height, *self.find(name, photo))


def run_folder(
    listing: Listing,
    find: Finder,
    categories: Sequence[str],
    info: Mapping[str, Any],
    summary: Summary,
    pool: Pool,
) -> Summary:
    """Run `find` on each photo, write the results, and return `summary` filled in."""

    def results() -> Iterator[PhotoResult | Skipped]:
        outcomes = pool.attempt(_PhotoTask(listing.root, find), listing.names, "Searching")
        for name, outcome in zip(listing.names, outcomes, strict=True):
            result = Skipped(name, outcome.reason) if isinstance(outcome, Failure) else outcome
            summary.count(result)
            yield result

    header = {"version": version("logocli"), "root": str(listing.root), **info}
    with pool:
        summary.moved_aside = write_results(summary.output, header, categories, results())
    return summary
