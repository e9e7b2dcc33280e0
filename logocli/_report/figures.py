"""The table of brands that a sponsor's page and a workbook share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from logocli._base import UNKNOWN
from logocli._exposure.totals import Totals, shares_of_seconds, totals_by_brand
from logocli._formats.results.reader import Results

_PRICED_SECONDS = 30


class Measure(NamedTuple):
    """A column. `unit` is count, seconds or share."""

    title: str
    unit: str
    of: Callable[[str], float]


@dataclass(frozen=True)
class Figures:
    """The named brands' totals, in the order of their share, and the measures that apply."""

    totals: dict[str, Totals]
    measures: list[Measure]


def figures_of(results: Results, price: float | None) -> Figures:
    """`price` is that of 30 seconds of advertising."""
    totals = {brand: Totals() for brand in results.listed_brands} | totals_by_brand(results.photos)
    totals.pop(UNKNOWN, None)
    stills = [photo for photo in results.photos if photo.timestamp is None]
    areas = {
        brand: total.share_sum
        for brand, total in totals_by_brand(stills).items()
        if brand != UNKNOWN
    }
    area, shares = sum(areas.values()) or 1, shares_of_seconds(totals)

    def media_value(brand: str) -> float:
        weighted = sum(appearance.weighted_seconds for appearance in totals[brand].appearances)
        return weighted * (price or 0) / _PRICED_SECONDS

    of_video = [
        Measure("On screen", "seconds", lambda brand: totals[brand].seconds),
        Measure("Share of seconds", "share", shares.__getitem__),
        Measure("Appearances", "count", lambda brand: len(totals[brand].appearances)),
        Measure("Weighted", "seconds", lambda brand: totals[brand].weighted_seconds),
        *[Measure("Media value", "count", media_value)] * (price is not None),
    ]
    of_photos = [
        Measure("Photos", "count", lambda brand: totals[brand].photos),
        Measure("Share in photos", "share", lambda brand: areas.get(brand, 0) / area),
    ]
    measures = [
        *of_video * results.is_timed,
        *of_photos * bool(stills),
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
