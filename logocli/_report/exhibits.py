"""The overview's pictures: crops of each brand's most seen logos, and of the unknown ones."""

from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from logocli._base import TEXT, UNKNOWN
from logocli._base.grouping import runs
from logocli._base.wording import amount
from logocli._exposure.totals import totals_of
from logocli._formats.results.entries import Skipped
from logocli._report import pictures
from logocli._report.rendering import render_rows
from logocli._report.request import Request
from logocli._review.picture_groups import PictureGroups

_CROP_SIZE = 240, 135
_UNKNOWN_CROPS, _MAX_CROPS = 10, 600


class Exhibit(NamedTuple):
    """The boxes of a brand that show one picture. `jpeg` is of the best, and may be empty."""

    jpeg: bytes
    amount: str
    text: str
    caption: str


def exhibits_of(request: Request, per_brand: int) -> tuple[dict[str, list[Exhibit]], list[Skipped]]:
    """Return each brand's exhibits, most seen first, and the files that could not be read."""
    table = request.detections
    groups, logos = PictureGroups(table).numbers, table.logos
    totals = totals_of(table, np.arange(len(table)), groups)
    order, starts = runs(groups, within=-np.sqrt(table.areas) * logos.scores**2)
    best = order[starts].tolist()
    by_row = {row: totals[int(groups[row])] for row in best}
    best.sort(key=lambda row: (-by_row[row].seconds, -by_row[row].photos, row))
    by_brand: dict[str, list[int]] = {brand: [] for brand in (*request.figures.brands, UNKNOWN)}
    for row in best:
        own = by_brand.setdefault(str(logos.labels[row]), [])
        if len(own) < (_UNKNOWN_CROPS if logos.labels[row] == UNKNOWN else per_brand):
            own.append(row)
    # Every brand gets its first picture before any gets its second.
    turns = ((place, row) for rows in by_brand.values() for place, row in enumerate(rows))
    rows = [row for _, row in sorted(turns, key=lambda turn: turn[0])][:_MAX_CROPS]
    draw = partial(pictures.logo_crops, size=_CROP_SIZE)
    crops, unread = render_rows(table, np.array(rows, int), draw, request.root, request.pool)
    sizes = zip(rows, accumulate(len(crops.get(row, b"")) for row in rows), strict=True)
    fitting = {row: crops.get(row, b"") for row, size in sizes if size <= request.max_inline_bytes}

    def exhibit(row: int) -> Exhibit:
        own, text = by_row[row], str(logos.column(TEXT)[row])
        seen = amount(own.seconds, own.photos, own.frames)
        return Exhibit(fitting.get(row, b""), seen, text, table.photo_of(row).caption)

    return {brand: list(map(exhibit, rows)) for brand, rows in by_brand.items() if rows}, unread
