"""The table of brands and the file names that the pages and the workbook share."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logocli._base import UNKNOWN
from logocli._exposure.totals import Totals, shares_of_seconds, totals_of
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.reader import Results

_PRICED_SECONDS = 30
_SLICES = 9


class Measure(NamedTuple):
    """A column: `of` gives its value for a brand. `unit` is count, seconds or share."""

    title: str
    unit: str
    of: Callable[[str], float]


@dataclass(frozen=True)
class Figures:
    """The named brands' totals, in the order of their share, and the measures that apply."""

    totals: dict[str, Totals]
    measures: list[Measure]

    def slices(self, measure: Measure) -> list[tuple[str, float, bool]]:
        """Return the largest shares with their brands, and whether each is that of all the rest."""
        shares = sorted(((x, measure.of(x)) for x in self.totals), key=lambda pair: -pair[1])
        slices = [(brand, share, False) for brand, share in shares if share]
        if len(slices) > _SLICES:
            rest = slices[_SLICES - 1 :]
            slices[_SLICES - 1 :] = [(f"{len(rest)} others", sum(x[1] for x in rest), True)]
        return slices


def figures_of(results: Results, table: BoxTable, price: float | None) -> Figures:
    """Return the figures of `table`. `price`, that of 30 seconds, adds a media value."""
    brands, labels = table.vocabulary
    named = np.flatnonzero(table.logos.labels != UNKNOWN)
    in_stills = named[table.is_still[named]]
    totals = {brand: Totals() for brand in results.listed_brands}
    totals |= {brands[x]: total for x, total in totals_of(table, named, labels[named]).items()}
    areas = {
        brands[x]: y.share_sum for x, y in totals_of(table, in_stills, labels[in_stills]).items()
    }
    total_area = sum(areas.values()) or 1
    shares = shares_of_seconds(totals)

    def media_value(brand: str) -> float:
        weighted = sum(appearance.weighted_seconds for appearance in totals[brand].appearances)
        return weighted * (price or 0) / _PRICED_SECONDS

    measures = []
    if results.is_timed:
        measures += [
            Measure("On screen", "seconds", lambda brand: totals[brand].seconds),
            Measure("Share of seconds", "share", lambda brand: shares[brand]),
            Measure("Appearances", "count", lambda brand: len(totals[brand].appearances)),
            Measure("Weighted", "seconds", lambda brand: totals[brand].weighted_seconds),
        ]
        if price is not None:
            measures.append(Measure("Media value", "count", media_value))
    if np.isnan(table.photo_times).any():
        measures += [
            Measure("Photos", "count", lambda brand: totals[brand].photos),
            Measure("Share in photos", "share", lambda brand: areas.get(brand, 0) / total_area),
        ]
    measures += [
        Measure("Logos", "count", lambda brand: totals[brand].logos),
        Measure("Size", "share", lambda brand: totals[brand].mean_share),
        Measure("Centrality", "share", lambda brand: totals[brand].mean_centrality),
    ]
    ranked = sorted(
        totals,
        key=lambda brand: (
            -shares[brand],
            -totals[brand].weighted_seconds,
            -areas.get(brand, 0),
            brand,
        ),
    )
    return Figures({brand: totals[brand] for brand in ranked}, measures)


def base_names(photos: Iterable[PhotoResult]) -> dict[str, str]:
    """Map paths to base names, which hide folders from a sponsor. Duplicates become `a.mp4 (2)`."""
    names = {}
    counts = Counter[str]()
    for path in dict.fromkeys(photo.name for photo in photos):
        name = path.rpartition("/")[2]
        counts[name] += 1
        names[path] = name if counts[name] == 1 else f"{name} ({counts[name]})"
    return names
