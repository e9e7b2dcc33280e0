"""Reading the pictures of a results file again, to make something of some of their boxes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from logocli._base import Array, LogocliError, Photo, PhotoError, Regions
from logocli._batch.pool import Pool
from logocli._batch.progress import progress_bar
from logocli._batch.worker import Failure
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import PhotoResult, Skipped, read_again
from logocli._formats.storage import Location, locate

Rendering = TypeVar("Rendering")

_FRAMES_PER_BATCH = 24
_TIMEOUT_SECONDS = 600.0
_MAX_IN_PROCESS = 40  # Up to this many pictures take less time than starting the workers.


class _Picture(NamedTuple):
    """A picture whose detections are these `rows` of a table."""

    result: PhotoResult
    rows: list[int]


def render_rows(
    table: BoxTable,
    rows: Array,
    render: Callable[[Photo, Regions], Sequence[Rendering]],
    root: Location,
    pool: Pool,
) -> tuple[dict[int, Rendering], list[Skipped]]:
    """Return what `render` gives for each row, and the files that could not be read again.

    Raises `LogocliError` if every file fails, since they have then probably moved.

    Args:
        render: Takes a picture and its boxes among the rows, and gives something for each box.
    """
    pictures = []
    in_order = sorted(set(zip(table.photo_numbers[rows].tolist(), rows.tolist(), strict=True)))
    for number, group in groupby(in_order, itemgetter(0)):
        own = [row for _, row in group]
        pictures.append(_Picture(replace(table.photos[number], detections=table.logos[own]), own))
    task = partial(_render_batch, root, render)
    if len(pictures) > _MAX_IN_PROCESS:
        done = pool.as_completed(task, ((batch, _TIMEOUT_SECONDS) for batch in _batches(pictures)))
    else:
        done = ((batch, task(batch)) for batch in _batches(pictures))
    rendered: dict[int, Rendering] = {}
    reasons = {}
    with pool, progress_bar("Picturing", len(pictures), pool.progress) as bar:
        for batch, outcome in done:
            part, reason = ({}, outcome.reason) if isinstance(outcome, Failure) else outcome
            rendered |= part
            if reason:
                reasons[batch[0].result.name] = reason
            bar.update(len(batch))
    unread = [Skipped(*pair) for pair in sorted(reasons.items())]
    if unread and not rendered:
        raise LogocliError(
            f"No photo can be read in {root} ({unread[0].name}: {unread[0].reason}). If they "
            "have moved, give their folder with --photos."
        )
    return rendered, unread


def _batches(pictures: Sequence[_Picture]) -> Iterator[list[_Picture]]:
    """Yield one photo at a time, or several frames of one video."""
    for (_, is_still), group in groupby(
        pictures, lambda picture: (picture.result.name, picture.result.timestamp is None)
    ):
        members = list(group)
        step = 1 if is_still else _FRAMES_PER_BATCH
        yield from (members[start : start + step] for start in range(0, len(members), step))


def _render_batch(
    root: Location, render: Callable[[Photo, Regions], Sequence[Any]], batch: list[_Picture]
) -> tuple[dict[int, Any], str]:
    rendered: dict[int, Any] = {}
    results = [picture.result for picture in batch]
    try:
        photos = read_again(results, locate(root, results[0].name))
        for (result, rows), photo in zip(batch, photos, strict=True):
            rendered.update(zip(rows, render(photo, result.detections), strict=True))
    except PhotoError as error:
        return rendered, str(error)
    return rendered, ""
