"""The tracks of results: each logo's time in a video, or its one box in a photo."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from logocli._base import ASSET, MOTION, TEXT, TRACK
from logocli._base.grouping import runs
from logocli._exposure.totals import tables_of_files
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import PhotoResult


@dataclass(slots=True)
class Track:
    """One logo, from `start` to `end` seconds. In a photo both are 0.

    Attributes:
        id: The `track_id` of its boxes; 0 for a box that has none.
        name: That of its file.
        score: The best of its boxes' scores.
        motion: `graphic`, `fixed` or `moving`; empty if that is not known.
        asset: What it is on; likewise.
    """

    id: int
    name: str
    brand: str
    start: float
    end: float
    shot: int | None
    score: float
    text: str
    motion: str
    asset: str


def tracks_of(photos: Iterable[PhotoResult]) -> Iterator[Track]:
    """Yield the tracks of the detections, file by file. A video's frames must be together."""
    for table in tables_of_files(photos):
        yield from tracks_in(table)


def tracks_in(table: BoxTable) -> Iterator[Track]:
    """Yield a table's tracks, in the order of their first boxes."""
    if not len(table):
        return
    logos, texts = table.logos, table.logos.column(TEXT)
    order, starts = runs(table.tracks, within=texts == "")
    firsts = np.minimum.reduceat(order, starts)
    photos = [table.photos[number] for number in table.photo_numbers[firsts].tolist()]
    columns = (
        logos.column(TRACK, int)[firsts].tolist(),
        [photo.name for photo in photos],
        logos.labels[firsts].tolist(),
        np.minimum.reduceat(table.spans[order, 0], starts).tolist(),
        np.maximum.reduceat(table.spans[order, 1], starts).tolist(),
        [photo.shot for photo in photos],
        np.maximum.reduceat(logos.scores[order], starts).tolist(),
        texts[order[starts]].tolist(),
        logos.column(MOTION)[firsts].tolist(),
        logos.column(ASSET)[firsts].tolist(),
    )
    tracks = list(map(Track, *columns))
    yield from (tracks[index] for index in np.argsort(firsts))
