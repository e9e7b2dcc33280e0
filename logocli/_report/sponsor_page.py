"""One sponsor's page. It has no script and no hidden data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from logocli._base import Array, Photo, Regions, to_xywh
from logocli._exposure.totals import totals_of
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import Skipped
from logocli._report import pictures
from logocli._report.figures import base_names, figures_of
from logocli._report.page import write_page
from logocli._report.rendering import render_rows
from logocli._report.request import Request
from logocli._report.timelines import timelines

_BEST_PICTURES = 9
_MAX_SIDE = 960


def write_sponsor_page(request: Request, brand: str) -> list[Skipped]:
    """Write the page, and return the files that it could not show. `brand` is spelt as found."""
    results, table = request.results, request.table
    info = {**results.info, "listed": True}
    listed = replace(results, brands=[*results.listed_brands, brand], info=info)
    names, rows = base_names(results.photos), np.flatnonzero(table.logos.labels == brand)
    rows = rows[np.isin(table.photo_numbers[rows], _best_photos(table, rows))]
    draw = partial(_with_boxes, min(request.picture_size, _MAX_SIDE))
    drawn, unread = render_rows(table, rows, draw, request.root, request.pool)
    by_photo = {int(table.photo_numbers[row]): picture for row, picture in drawn.items()}
    write_page(
        request.output,
        request.job,
        "sponsor.html",
        title=request.title,
        brand=brand,
        figures=figures_of(listed, table, request.price),
        price=request.price,
        stills=sum(photo.timestamp is None for photo in results.photos),
        videos=list(timelines(table)) if results.is_timed else [],
        is_timed=results.is_timed,
        names=names,
        best=[(table.photos[number], by_photo[number]) for number in sorted(by_photo)],
        skipped=len({item.name for item in results.skipped}),
        review=request.review,
    )
    return unread


def _best_photos(table: BoxTable, rows: Array) -> list[int]:
    """Return the pictures with the largest, most confident logos. Each shot's best comes first."""
    by_photo = totals_of(table, rows, table.photo_numbers[rows])
    qualities = {number: x.mean_share**0.5 * x.mean_score**2 for number, x in by_photo.items()}
    counts: Counter[tuple[str, int | None]] = Counter()
    ranked = []
    for number in sorted(qualities, key=qualities.__getitem__, reverse=True):
        shot = table.photos[number].name, table.photos[number].shot
        counts[shot] += 1
        if counts[shot] <= 2:  # A third frame of one shot shows nothing new.
            ranked.append((counts[shot], number))
    return [number for _, number in sorted(ranked, key=lambda pair: pair[0])[:_BEST_PICTURES]]


def _with_boxes(max_side: int, photo: Photo, logos: Regions) -> Sequence[dict[str, Any]]:
    shares = to_xywh(logos.boxes) / ([photo.width, photo.height] * 2)
    address = pictures.data_url(pictures.preview(photo, max_side))
    return [{"address": address, "boxes": shares.tolist()}] * len(logos)
