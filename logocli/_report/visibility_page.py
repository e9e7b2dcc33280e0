"""The page of `logocli report`: how visible each brand was. It is one file, to be read."""

from collections import defaultdict
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from logocli._base import TEXT, UNKNOWN
from logocli._base.grouping import runs
from logocli._exposure.totals import Totals, totals_of
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import Skipped
from logocli._report import pictures
from logocli._report.figures import figures_of
from logocli._report.page import write_page
from logocli._report.rendering import render_rows
from logocli._report.request import Request
from logocli._report.timelines import timelines
from logocli._review.picture_groups import PictureGroups

_CROP_SIZE = 240, 135
_CROPS_A_BRAND, _UNKNOWN_CROPS, _MAX_CROPS = 6, 24, 600


class Exhibit(NamedTuple):
    """The boxes of a brand that show one picture: the `row` of the best, and their `totals`."""

    row: int
    totals: Totals
    text: str
    caption: str


def write_visibility_page(request: Request) -> list[Skipped]:
    """Write the page, and return the files that it could not show."""
    results, table = request.results, request.table
    figures, exhibits = figures_of(results, table, request.price), _exhibits(table)
    # Every brand gets its first picture before any gets its second.
    turns = sorted(
        (place, order, exhibit.row)
        for order, brand in enumerate([*figures.totals, UNKNOWN])
        for place, exhibit in enumerate(exhibits.get(brand, ()))
    )
    rows = [row for *_, row in turns[:_MAX_CROPS]]
    draw = partial(pictures.logo_crops, size=_CROP_SIZE)
    crops, unread = render_rows(table, np.array(rows, int), draw, request.root, request.pool)
    rows = [row for row in rows if row in crops]
    sizes = accumulate(len(crops[row]) for row in rows)
    fitting = rows[: sum(size <= request.max_inline_bytes for size in sizes)]

    named = np.flatnonzero(table.logos.labels != UNKNOWN)
    any_brand = totals_of(table, named, np.zeros(len(named), int)).get(0, Totals())
    stills = [number for number, photo in enumerate(table.photos) if photo.timestamp is None]
    with_brand = set(table.photo_numbers[named].tolist())
    write_page(
        request.output,
        request.job,
        "visibility.html",
        title=request.title,
        figures=figures,
        any_brand=any_brand,
        price=request.price,
        stills=len(stills),
        frames=len(table.photos) - len(stills),
        videos=list(timelines(table)),
        is_timed=results.is_timed,
        brands_sought=sum(brand != UNKNOWN for brand in results.brands),
        exhibits=exhibits,
        crops={row: pictures.data_url(crops[row]) for row in fitting},
        unbranded=[table.photos[number].name for number in stills if number not in with_brand],
        skipped=results.skipped,
        unread=unread,
        review=request.review,
    )
    return unread


def _exhibits(table: BoxTable) -> dict[str, list[Exhibit]]:
    """Return each brand's most seen pictures, and those of the unknown logos."""
    groups, logos = PictureGroups(table).numbers, table.logos
    totals = totals_of(table, np.arange(len(table)), groups)
    order, starts = runs(groups, within=-np.sqrt(table.areas) * logos.scores**2)
    best_rows = dict(zip(groups[order[starts]].tolist(), order[starts].tolist(), strict=True))
    exhibits, texts = defaultdict[str, list[Exhibit]](list), logos.column(TEXT)
    for group in sorted(
        totals, key=lambda x: (-totals[x].seconds, -totals[x].photos, best_rows[x])
    ):
        row = best_rows[group]
        own = exhibits[str(logos.labels[row])]
        if len(own) < (_UNKNOWN_CROPS if logos.labels[row] == UNKNOWN else _CROPS_A_BRAND):
            own.append(Exhibit(row, totals[group], str(texts[row]), table.photo_of(row).caption))
    return dict(exhibits)
