"""A sponsor's best moments: large and clear, and as varied as its exposure was."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from logocli._base import CLARITY, CUT_OFF, Array, Photo, Regions
from logocli._base.grouping import runs
from logocli._base.wording import clock
from logocli._exposure.valuation import NO_ASSET
from logocli._formats.results.drawing import outline_regions
from logocli._formats.results.entries import Skipped
from logocli._report import pictures
from logocli._report.rendering import render_rows
from logocli._report.request import Request
from logocli._review.picture_groups import PictureGroups

_CONSIDERED = 2000
_REPEAT_FACTOR = 0.5  # For each earlier choice from the same event, asset or picture of the logo.
_MOMENTS_A_SHOT, _MIN_SECONDS_APART = 2, 3


class Proof(NamedTuple):
    """A whole picture with the sponsor's logos outlined."""

    jpeg: bytes
    caption: str


def best_moments(request: Request, count: int, in_video: bool = False) -> list[int]:
    """Return rows of the valuation's table, each the best of another picture, in order of time."""
    valuation = request.figures.valuation
    rows = np.flatnonzero(request.figures.is_own & ((valuation.seconds > 0) | (not in_video)))
    table, own = valuation.table, valuation.table[rows]
    clarity = own.logos.column(CLARITY, float)
    qualities = np.sqrt(own.shares)
    qualities *= own.logos.scores**2 * np.where(clarity > 0, clarity, 1)
    qualities *= (1 - own.logos.column(CUT_OFF, float)) ** 4
    order, starts = runs(own.photo_numbers, within=-qualities)
    best = order[starts][np.argsort(-qualities[order[starts]], kind="stable")][:_CONSIDERED]
    kinds = np.array(
        [valuation.events[rows], valuation.assets[1][rows], PictureGroups(own).numbers]
    )
    kinds, merits = kinds[:, best], qualities[best] + 1e-9
    numbers, chosen, per_shot = own.photo_numbers[best], list[int](), Counter[int]()
    shots = table.photo_files[numbers] * len(table.photos) + table.photo_shots[numbers]
    times = np.nan_to_num(table.photo_times[numbers])
    while len(chosen) < count and merits.any():
        index = int(merits.argmax())
        chosen.append(int(rows[best[index]]))
        merits *= _REPEAT_FACTOR ** (kinds == kinds[:, [index]]).sum(axis=0)
        per_shot[shots[index]] += 1
        is_near = np.abs(times - times[index]) < _MIN_SECONDS_APART
        merits[
            (shots == shots[index]) & (is_near | (per_shot[shots[index]] >= _MOMENTS_A_SHOT))
        ] = 0
    return sorted(chosen, key=lambda row: (valuation.events[row], table.photo_numbers[row]))


def caption_of(request: Request, row: int) -> str:
    """Return a box's event or file, its time, and the sponsor's assets in its picture."""
    valuation, (assets, numbers) = request.figures.valuation, request.figures.valuation.assets
    photo, events = valuation.table.photo_of(row), valuation.schedule.events
    place = request.file_names[photo.name]
    place += "" if photo.timestamp is None else f" at {clock(photo.timestamp)}"
    pictured = valuation.table.photo_numbers
    shown = np.unique(numbers[(pictured == pictured[row]) & request.figures.is_own])
    listed = ", ".join(assets[number] for number in shown if assets[number] != NO_ASSET)
    event = events[valuation.events[row]].name if events else ""
    return " · ".join(filter(None, [event, place, listed]))


def proof_pictures(request: Request, count: int) -> tuple[list[Proof], list[Skipped]]:
    """Return up to `count` pictures, and the files that could not be read for them."""
    table, moments = request.figures.valuation.table, best_moments(request, count)
    is_shown: Array = np.isin(table.photo_numbers, table.photo_numbers[moments])
    rows, draw = (
        np.flatnonzero(is_shown & request.figures.is_own),
        partial(_outlined, request.picture_size),
    )
    drawn, unread = render_rows(table, rows, draw, request.root, request.pool)
    return [Proof(drawn[row], caption_of(request, row)) for row in moments if row in drawn], unread


def _outlined(max_side: int, photo: Photo, logos: Regions) -> Sequence[bytes]:
    return [pictures.preview(Photo(outline_regions(photo, logos, max_side)), max_side)] * len(logos)
