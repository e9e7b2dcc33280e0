"""What each box of a named brand is worth, so that the values of any split add up."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from logocli._base import ASSET, CLARITY, CUT_OFF, UNKNOWN, Array, brand_key
from logocli._base.grouping import numbered
from logocli._exposure.events import Schedule
from logocli._exposure.sightings import Runs, Sightings, runs_of, sightings_of
from logocli._exposure.totals import Totals, totals_of
from logocli._formats.rate_card import RateCard
from logocli._formats.results.box_table import BoxTable

PRICED_SECONDS = 30
NO_ASSET = "Unassigned"
REVIEWED = "_reviewed"
"""The column that is true for a box with a reviewer's mark."""


@dataclass(frozen=True)
class Exposure:
    """The figures of some boxes. All but the `totals` are of video alone; None is not known.

    Attributes:
        clutter: The mean number of other named brands on screen meanwhile.
        alone: The seconds without any.
        reviewed: The share of its seconds, or else of its logos, that a reviewer has checked.
    """

    totals: Totals = field(default_factory=Totals)
    weighted_seconds: float = 0
    value: float = 0
    clarity: float | None = None
    in_view: float | None = None
    clutter: float | None = None
    alone: float = 0
    reviewed: float = 0


class _Crowding:
    """How many named brands are on screen at each moment, as running integrals over time."""

    def __init__(self, table: BoxTable, sightings: Sightings, runs: Runs) -> None:
        self._stride = table.spans.max() + 1
        files = table.photo_files[sightings.photo_numbers[runs.firsts]]
        edges = self._on_one_clock(files, runs.spans).ravel()
        order = np.argsort(edges, kind="stable")
        counts = np.tile([1, -1], len(files))[order].cumsum()
        self._times = np.r_[0, edges[order]]
        gaps, counts = np.diff(self._times), np.r_[0, counts][:-1]
        self._integrals = [
            np.r_[0, (gaps * x).cumsum()] for x in ((counts - 1).clip(0), counts == 1)
        ]

    def during(self, files: Array, spans: Array) -> tuple[Array, Array]:
        """Return the other brands' seconds in each of (N, 2) spans, and those with none."""
        edges = self._on_one_clock(files, spans)
        others, alone = (np.diff(np.interp(edges, self._times, x))[:, 0] for x in self._integrals)
        return others, alone

    def _on_one_clock(self, files: Array, spans: Array) -> Array:
        return spans + self._stride * files[:, None]


class Valuation:
    """Several boxes of a brand in one picture share its seconds and its weight, by their areas.

    Attributes:
        table: The boxes that count: those of named brands, within the rate card's limits.
        seconds: Each one's part of its brand's seconds. So are `weighted_seconds` and `values`.
        appearances: The number of each one's appearance; -1 for a box in a photo.
    """

    def __init__(self, detections: BoxTable, card: RateCard, schedule: Schedule) -> None:
        self.card, self.schedule = card, schedule
        self.table = table = _counting(detections, card)
        self.files = table.photo_files[table.photo_numbers]
        self.seconds = self.weighted_seconds = self.values = np.zeros(len(table))
        self.appearances = np.full(len(table), -1)
        if not len(table):
            return
        sightings = sightings_of(table, np.arange(len(table)), table.vocabulary[1])
        runs, numbers = runs_of(table, sightings), sightings.numbers
        self._crowding = _Crowding(table, sightings, runs)
        parts = table.areas / np.bincount(numbers, table.areas)[numbers].clip(min=1e-9)
        self.seconds, self.appearances = runs.seconds[numbers] * parts, runs.numbers[numbers]
        self.weighted_seconds = self.seconds * self._weights(sightings)[numbers] * self._factors()
        if schedule.file_prices is not None:
            self.values = self.weighted_seconds / PRICED_SECONDS * schedule.file_prices[self.files]

    @cached_property
    def assets(self) -> tuple[list[str], Array]:
        """The assets' names, in one spelling each, and the index of each box's."""
        names, numbers = numbered(self.table.logos.column(ASSET).tolist())
        keys, merged = numbered([brand_key(name) for name in names])
        spelt = [names[merged.tolist().index(number)] for number in range(len(keys))]
        return [name[:1].upper() + name[1:] or NO_ASSET for name in spelt], merged[numbers]

    @property
    def events(self) -> Array:
        return self.schedule.file_events[self.files]

    def split(self, keys: Array, is_chosen: Array | None = None) -> dict[int, Exposure]:
        """Return the figures for each of the (boxes,) `keys`, of all boxes or of the chosen."""
        table, logos = self.table, self.table.logos
        rows = np.arange(len(table)) if is_chosen is None else np.flatnonzero(is_chosen)
        if not len(rows):
            return {}
        present, numbers = np.unique(keys[rows], return_inverse=True)

        def summed(values: Array) -> Array:
            return np.bincount(numbers, values[rows], len(present))

        def means(values: Array, weights: Array) -> list[float | None]:
            pairs = zip(summed(values * weights).tolist(), summed(weights).tolist(), strict=True)
            return [total / weight if weight else None for total, weight in pairs]

        sightings = sightings_of(table, rows, numbers)
        runs = runs_of(table, sightings)
        files = table.photo_files[sightings.photo_numbers[runs.firsts]]
        others, alone = (
            np.bincount(sightings.keys[runs.firsts], seconds, len(present)).tolist()
            for seconds in self._crowding.during(files, runs.spans)
        )
        totals, clarity = (
            list(totals_of(table, rows, numbers).values()),
            logos.column(CLARITY, float),
        )
        measured = self.seconds * (clarity > 0)  # Drawn boxes and older results have neither.
        has_seconds = np.zeros(len(table), bool)
        has_seconds[rows] = summed(self.seconds)[numbers] > 0
        columns = (
            totals,
            summed(self.weighted_seconds).tolist(),
            summed(self.values).tolist(),
            means(clarity, measured),
            means(1 - logos.column(CUT_OFF, float), measured),
            [
                x / own.seconds if own.seconds else None
                for x, own in zip(others, totals, strict=True)
            ],
            alone,
            means(logos.column(REVIEWED, bool), np.where(has_seconds, self.seconds, 1)),
        )
        return dict(zip(present.tolist(), map(Exposure, *columns), strict=True))

    def _weights(self, sightings: Sightings) -> Array:
        weights, lengths = self.card.weights, np.diff(sightings.spans)[:, 0].clip(min=1e-9)
        files = self.table.photo_files[sightings.photo_numbers]
        others, alone = self._crowding.during(files, sightings.spans)
        crowding = (1 + others / lengths) ** -weights.clutter * (
            1 + (weights.alone - 1) * alone / lengths
        )
        return self.card.prominence(sightings.shares, sightings.centralities) * crowding

    def _factors(self) -> Array:
        logos, weights = self.table.logos, self.card.weights
        clarity = logos.column(CLARITY, float).clip(0, 1)
        factors = np.where(clarity > 0, clarity, 1) ** weights.clarity
        factors *= (1 - logos.column(CUT_OFF, float)).clip(0, 1) ** weights.in_view
        by_key = {brand_key(name): factor for name, factor in self.card.assets.items()}
        names, numbers = self.assets
        return factors * np.array([by_key.get(brand_key(name), 1) for name in names])[numbers]


def _counting(table: BoxTable, card: RateCard) -> BoxTable:
    rows = np.flatnonzero(
        (table.logos.labels != UNKNOWN) & (table.is_still | (table.shares >= card.least.size))
    )
    if card.least.seconds and len(rows):
        sightings = sightings_of(table, rows, table.vocabulary[1][rows])
        runs = runs_of(table, sightings)
        # The last entry is for the boxes in photos, which have no appearance.
        lengths = np.r_[np.diff(runs.spans)[:, 0].round(3), np.inf]
        rows = rows[lengths[runs.numbers[sightings.numbers]] >= card.least.seconds]
    return table[rows]
