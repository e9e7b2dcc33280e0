"""The figures of a report, each under the one name that it has everywhere."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from logocli._base.wording import seconds
from logocli._exposure.valuation import Exposure
from logocli._formats.money import Money

Unit = Literal["count", "number", "seconds", "share", "money", "text"]
Value = float | str | None


class Whole(NamedTuple):
    """What shares are taken of: all named brands' seconds, and their area in photos."""

    seconds: float
    photo_area: float


class Measure(NamedTuple):
    title: str
    unit: Unit
    of: Callable[[Exposure, Whole], Value]


def _mean(total: float, count: int) -> float | None:
    return total / count if count else None


ON_SCREEN = Measure("On screen", "seconds", lambda x, _: x.totals.seconds)
SHARE = Measure(
    "Share of seconds", "share", lambda x, whole: x.totals.seconds / (whole.seconds or 1)
)
APPEARANCES = Measure("Appearances", "count", lambda x, _: len(x.totals.appearances))
WEIGHTED = Measure("Weighted seconds", "seconds", lambda x, _: x.weighted_seconds)
VALUE = Measure("Media value", "money", lambda x, _: x.value)
PHOTOS = Measure("Photos", "count", lambda x, _: x.totals.photos)
PHOTO_SHARE = Measure(
    "Share in photos", "share", lambda x, whole: x.totals.photo_share_sum / (whole.photo_area or 1)
)
LOGOS = Measure("Logos", "count", lambda x, _: x.totals.logos)
REVIEWED = Measure("Reviewed", "share", lambda x, _: x.reviewed)
QUALITY = (
    Measure("Size", "share", lambda x, _: _mean(x.totals.share_sum, x.totals.frames)),
    Measure("Centrality", "share", lambda x, _: _mean(x.totals.centrality_sum, x.totals.frames)),
    Measure("Clarity", "share", lambda x, _: x.clarity),
    Measure("In view", "share", lambda x, _: x.in_view),
    Measure("Clutter", "number", lambda x, _: x.clutter),
    Measure("Time alone", "seconds", lambda x, _: x.alone),
)
IN_PHOTOS = (
    Measure(
        "Size in photos", "share", lambda x, _: _mean(x.totals.photo_share_sum, x.totals.photos)
    ),
    Measure(
        "Centrality in photos",
        "share",
        lambda x, _: _mean(x.totals.photo_centrality_sum, x.totals.photos),
    ),
)
WITHOUT_SECONDS = (
    Measure("Size", "share", lambda x, _: x.totals.mean_share),
    Measure("Centrality", "share", lambda x, _: x.totals.mean_centrality),
)


def formatted(value: Value, unit: Unit, currency: str) -> str:
    if value is None or isinstance(value, str):
        return "\N{EN DASH}" if value is None else value
    formats: dict[Unit, Callable[[float], str]] = {
        "count": "{:,.0f}".format,
        "number": "{:,.1f}".format,
        "seconds": seconds,
        "share": lambda share: "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}",
        "money": lambda amount: str(Money(round(amount, 0 if amount >= 10 else 2), currency)),
    }
    return formats[unit](value)
