"""A proof reel: a sponsor's best moments as a short video, with only its own boxes."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from textwrap import wrap

import numpy as np

from logocli._base import LogocliError, PhotoError, Pixels, UsageError
from logocli._exposure.totals import table_totals_by_file
from logocli._formats.media.reading import checked_clock
from logocli._formats.media.video import TOLERANCE, decode
from logocli._formats.outputs import publishing
from logocli._formats.results.drawing import outline_regions, text_band
from logocli._formats.results.entries import Skipped
from logocli._formats.storage import locate
from logocli._report.method import basis
from logocli._report.proof import best_moments, caption_of
from logocli._report.request import Request
from logocli._video.annotated_video import AnnotatedVideo, Write, writing_video

_SIZE, _BAND_HEIGHT = (1280, 720), 48
_RATE, _KILOBITS = 25, 4000
_MOMENTS, _CLIP_SECONDS = 8, 4
_TITLE_SECONDS, _BASIS_SECONDS = 3, 5


class _Reel:
    """Lays title cards and clips end to end."""

    def __init__(self, write: Write) -> None:
        self._write, self._length = write, 0.0

    def add_card(self, lines: Sequence[str], size: int, seconds: int) -> None:
        card = text_band(lines, _SIZE[0], _SIZE[1] + _BAND_HEIGHT, size)
        for _ in range(seconds * _RATE):
            self.add_frame(card, 1 / _RATE)

    def add_frame(self, pixels: Pixels, seconds: float) -> None:
        self._write(pixels, self._length, self._length + seconds)
        self._length += seconds


def write_reel(request: Request) -> list[Skipped]:
    """Write the reel, and return the files that it could not show."""
    figures, table = request.figures, request.figures.valuation.table
    if not figures.subject.totals.seconds:
        raise UsageError(
            f"{figures.sponsor} has no seconds in any video, so there is no reel to make."
        )
    clips, unread = list(_clips(request)), {}
    size = _SIZE[0], _SIZE[1] + _BAND_HEIGHT
    with publishing(request.output) as draft, writing_video(draft, size, _RATE, _KILOBITS) as write:
        reel = _Reel(write)
        headlines = [f"{words}: {figure}" for figure, words in figures.headlines()]
        reel.add_card([request.title, "", *headlines], 44, _TITLE_SECONDS)
        for row, start, stop in clips:
            try:
                _add_clip(reel, request, row, start, stop)
            except PhotoError as error:
                unread[table.photo_of(row).name] = str(error)
        if unread.keys() >= {table.photo_of(row).name for row, *_ in clips}:
            raise LogocliError(
                "No video can be read in {} ({}: {}). If they have moved, give their folder with "
                "--photos.".format(request.root, *next(iter(unread.items())))
            )
        terms = (wrap(f"{term}: {text}", 80, max_lines=5) for term, text in basis(request))
        reel.add_card([line for lines in terms for line in (*lines, "")], 26, _BASIS_SECONDS)
    return [Skipped(*pair) for pair in unread.items()]


def _clips(request: Request) -> Iterator[tuple[int, float, float]]:
    """Yield the row, the start and the end of each clip. It lies within one appearance."""
    table = request.figures.valuation.table
    by_file = table_totals_by_file(table, np.flatnonzero(request.figures.is_own))
    shown: dict[str, float] = {}
    for row in best_moments(request, _MOMENTS, in_video=True):
        name, time = table.photo_of(row).name, table.spans[row].mean()
        appearances = by_file[name][str(table.logos.labels[row])].appearances
        around = min(appearances, key=lambda x: max(x.start - time, time - x.end))
        start = min(time - _CLIP_SECONDS / 2, around.end - _CLIP_SECONDS)
        start = max(start, around.start, shown.get(name, 0))
        if (stop := min(start + _CLIP_SECONDS, around.end)) > start:
            shown[name] = stop
            yield row, start, stop


def _add_clip(reel: _Reel, request: Request, row: int, start: float, stop: float) -> None:
    valuation, first = request.figures.valuation, request.figures.valuation.table.photo_of(row)
    table, location = valuation.table, locate(request.root, first.name)
    is_near = (table.spans[:, 0] < stop + _CLIP_SECONDS) & (
        table.spans[:, 1] > start - _CLIP_SECONDS
    )
    own = table[
        np.flatnonzero(request.figures.is_own & is_near & (valuation.files == valuation.files[row]))
    ]
    band = text_band([caption_of(request, row)], _SIZE[0], _BAND_HEIGHT, 24)

    def write(pixels: Pixels, time: float, end: float) -> None:
        reel.add_frame(np.vstack([pixels, band]), max(end - time, 1 / 30))

    video = AnnotatedVideo(write, _SIZE, own.split(), outline_regions)
    frames = decode(location, checked_clock(location, first.digest), start + TOLERANCE)
    for frame in takewhile(lambda frame: frame.time < stop - TOLERANCE, frames):
        video.add(frame)
