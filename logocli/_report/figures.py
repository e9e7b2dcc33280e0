"""A report's tables. The terminal, the page, the PDF and the workbook all show these."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from logocli._base import Array
from logocli._base.wording import plural, seconds
from logocli._exposure.valuation import NO_ASSET, Exposure, Valuation
from logocli._formats.results.reader import Results
from logocli._report import measures
from logocli._report.measures import Measure, Unit, Value, Whole, formatted

OTHERS, TOTAL = "All others", "Total"
_ADDING = (
    measures.ON_SCREEN,
    measures.APPEARANCES,
    measures.WEIGHTED,
    measures.VALUE,
    measures.LOGOS,
)
_ADDING_TITLES = {x.title for x in (*_ADDING, measures.SHARE, measures.PHOTO_SHARE)}
_LEADERS, _SLICES = 3, 10


class Column(NamedTuple):
    title: str
    unit: Unit


@dataclass(frozen=True)
class Table:
    """Each row begins with its name. `total` is a last row, if it has one."""

    title: str
    columns: list[Column]
    rows: list[list[Value]]
    currency: str
    total: list[Value] = field(default_factory=list)
    remark: str = ""

    def texts(self, row: Sequence[Value]) -> list[str]:
        """Return a row as it is printed."""
        pairs = zip(row, self.columns, strict=False)
        return [formatted(value, column.unit, self.currency) for value, column in pairs]


@dataclass(frozen=True)
class Figures:
    """The figures of all brands, or of one `sponsor`. `rivals` names the others too."""

    results: Results
    valuation: Valuation
    sponsor: str | None = None
    rivals: bool = False

    @cached_property
    def brands(self) -> dict[str, Exposure]:
        """Every listed or seen brand's figures, most seen first."""
        names, labels = self.valuation.table.vocabulary
        unseen = dict.fromkeys(
            [*self.results.listed_brands, *filter(None, [self.sponsor])], Exposure()
        )
        return _ranked(unseen | {names[x]: own for x, own in self.valuation.split(labels).items()})

    @cached_property
    def is_own(self) -> Array:
        """Which of the valuation's boxes the report is about."""
        labels = self.valuation.table.logos.labels
        return labels == self.sponsor if self.sponsor else np.ones(len(labels), bool)

    @cached_property
    def subject(self) -> Exposure:
        """The sponsor's figures, or else those of all brands as if they were one."""
        return self.valuation.split(np.zeros(len(self.is_own), int), self.is_own).get(0, Exposure())

    @cached_property
    def length(self) -> float:
        return sum(photo.duration or 0 for photo in self.results.photos)

    @cached_property
    def stills(self) -> int:
        return sum(photo.timestamp is None for photo in self.results.photos)

    @property
    def has_assets(self) -> bool:
        names, numbers = self.valuation.assets
        return any(names[number] != NO_ASSET for number in np.unique(numbers[self.is_own]))

    @property
    def main_measures(self) -> list[Measure]:
        is_priced = self.valuation.schedule.file_prices is not None
        timed = [measures.ON_SCREEN, measures.SHARE, measures.APPEARANCES, measures.WEIGHTED]
        chosen = [*timed, *[measures.VALUE] * is_priced] if self.results.is_timed else []
        chosen += [measures.PHOTOS, measures.PHOTO_SHARE] if self.stills else []
        return [
            *chosen,
            measures.LOGOS,
            *(() if self.results.is_timed else measures.WITHOUT_SECONDS),
        ]

    @property
    def quality_measures(self) -> list[Measure]:
        in_photos = measures.IN_PHOTOS if self.stills else ()
        return [*measures.QUALITY, *in_photos] if self.results.is_timed else []

    def headlines(self) -> list[tuple[str, str]]:
        """Return a few figures, each with the words that go under it."""
        if self.sponsor:
            shown = (
                measures.ON_SCREEN,
                measures.SHARE,
                measures.VALUE,
                measures.PHOTOS,
                measures.PHOTO_SHARE,
            )
            chosen = [measure for measure in self.main_measures if measure in shown]
            table = self._table("", "", {"": self.subject}, chosen, _whole(self.brands))
            titles = [measure.title for measure in chosen]
            pairs = zip(table.texts(table.rows[0])[1:], titles, strict=True)
            return [*pairs, (self._rank(self.brands), "Rank among brands")]
        totals, seen = self.subject.totals, sum(x.totals.logos > 0 for x in self.brands.values())
        lines = [(f"{seen:,}", "Brands seen"), (f"{totals.logos:,}", "Named logos")]
        if self.stills:
            lines.append((f"{totals.photos:,}", f"Of {plural(self.stills, 'photo')}, with a brand"))
        if self.results.is_timed:
            lines.append((seconds(totals.seconds), f"Of {seconds(self.length)}, with a brand"))
        if measures.VALUE in self.main_measures:
            lines.append(
                (formatted(self.subject.value, "money", self._currency), measures.VALUE.title)
            )
        return lines

    def slices(self) -> list[tuple[str, float]]:
        """Return the largest shares of seconds, or else in photos, and then that of all others."""
        measure = measures.SHARE if self.results.is_timed else measures.PHOTO_SHARE
        whole = _whole(self.brands)
        shares = [(brand, _sum([measure.of(own, whole)])) for brand, own in self.brands.items()]
        shown = [(brand, share) for brand, share in shares if share and self._is_shown(brand)]
        rest = sum(share for _, share in shares) - sum(share for _, share in shown[:_SLICES])
        return shown[:_SLICES] + ([(OTHERS, rest)] if rest > 1e-9 else [])

    def ranking(self, chosen: Sequence[Measure]) -> Table:
        """Return the table of brands. A sponsor's has one row for all its rivals, unless asked."""
        title = f"{self.sponsor} beside the rest" if self.sponsor else "Brands"
        return self._brand_table(title, self.brands, chosen)

    def tables(self) -> list[Table]:
        """Return the tables to read, in order. Empty ones are left out."""
        main, whole = self.main_measures, _whole(self.brands)
        seen = {x: own for x, own in self.brands.items() if own.totals.logos and self._is_shown(x)}
        tables = [self.ranking(main), self._by_event(), self._by_asset()]
        if self.quality_measures:
            quality = self.quality_measures
            tables.append(self._table("Quality of exposure", "Brand", seen, quality, whole))
        return [table for table in tables if table.rows]

    def event_tables(self) -> list[Table]:
        """Return each event's brands, with their shares within it; none if rivals are hidden."""
        if self.sponsor and not self.rivals:
            return []
        chosen = self._event_measures
        pairs = zip(self.valuation.schedule.events, self._brands_by_event, strict=True)
        return [self._brand_table(event.name, brands, chosen) for event, brands in pairs if brands]

    def by_brand_and(self, kind: Literal["Event", "Asset"]) -> Table:
        """Return a row with every measure for each brand in each event, or on each asset."""
        chosen = [*self.main_measures, *self.quality_measures, measures.REVIEWED]
        if kind == "Event":
            names = [event.name for event in self.valuation.schedule.events]
            parts = self._brands_by_event
        else:
            names, numbers = self.valuation.assets
            parts = self._brands_by(numbers, len(names))
        rows: list[list[Value]] = []
        for name, brands in zip(names, parts, strict=True):
            whole = _whole(brands if kind == "Event" else self.brands)
            shown = ((brand, own) for brand, own in brands.items() if self._is_shown(brand))
            rows += [[name, brand, *(x.of(own, whole) for x in chosen)] for brand, own in shown]
        columns = [Column(kind, "text"), Column("Brand", "text"), *(Column(*x[:2]) for x in chosen)]
        return Table(f"By {kind.lower()}", columns, rows, self._currency)

    def _by_event(self) -> Table:
        events, rows = self.valuation.schedule.events, []
        columns = [Column("Event", "text"), Column("Date", "text"), Column("Price of 30 s", "text")]
        if self.sponsor:
            chosen = self._event_measures
            columns += [Column("Rank", "text"), *(Column(*measure[:2]) for measure in chosen)]
        else:
            chosen = [x for x in self.main_measures if x in (measures.WEIGHTED, measures.VALUE)]
            columns += [Column("Most seen", "text"), *(Column(*measure[:2]) for measure in chosen)]
        for event, brands in zip(events, self._brands_by_event, strict=True):
            prices, whole = " or ".join(map(str, event.prices)), _whole(brands)
            if self.sponsor:
                own = brands.get(self.sponsor, Exposure())
                figures = [self._rank(brands), *(measure.of(own, whole) for measure in chosen)]
            else:
                sums = (_sum(measure.of(x, whole) for x in brands.values()) for measure in chosen)
                figures = [", ".join(list(brands)[:_LEADERS]), *sums]
            rows.append([event.name, event.date, prices, *figures])
        # Shares within different events do not add up.
        adding = [x.title in _ADDING_TITLES and x.unit != "share" for x in columns]
        total: list[Value] = [
            _sum(row[index] for row in rows) if adds else "" for index, adds in enumerate(adding)
        ]
        filled = [index for index in range(len(columns)) if any(row[index] != "" for row in rows)]
        total = [TOTAL, *(total[index] for index in filled[1:])]
        rows = [[row[index] for index in filled] for row in rows]
        remark = "Shares and ranks are within each event." if self.sponsor else ""
        return Table("By event", [columns[x] for x in filled], rows, self._currency, total, remark)

    def _by_asset(self) -> Table:
        names, numbers = self.valuation.assets
        chosen = [x for x in self.main_measures if x in _ADDING or x is measures.PHOTOS]
        rows: list[list[Value]] = []
        for name, brands in zip(names, self._brands_by(numbers, len(names)), strict=True):
            if own := [x for brand, x in brands.items() if self.sponsor in (None, brand)]:
                rows.append([name, *(_sum(m.of(x, Whole(0, 0)) for x in own) for m in chosen)])
        columns = [Column("Asset", "text"), *(Column(*measure[:2]) for measure in chosen)]
        rows.sort(key=lambda row: row[1:], reverse=True)
        remark = (
            "A brand that is on two assets at once has that time under both. Its value is split."
        )
        shown = rows if self.has_assets else []
        return Table(
            "By asset", columns, shown, self._currency, remark=remark * self.results.is_timed
        )

    @cached_property
    def _brands_by_event(self) -> list[dict[str, Exposure]]:
        count = len(self.valuation.schedule.events)
        return self._brands_by(self.valuation.events, count) if count else []

    def _brands_by(self, numbers: Array, count: int) -> list[dict[str, Exposure]]:
        """Return the brands' figures within each part. `numbers` has the part of each box."""
        names, labels = self.valuation.table.vocabulary
        parts: list[dict[str, Exposure]] = [{} for _ in range(count)]
        for key, exposure in self.valuation.split(numbers * len(names) + labels).items():
            parts[key // len(names)][names[key % len(names)]] = exposure
        return list(map(_ranked, parts))

    def _brand_table(
        self, title: str, brands: Mapping[str, Exposure], chosen: Sequence[Measure]
    ) -> Table:
        table = self._table(title, "Brand", brands, chosen, _whole(brands))

        def added(name: str, rows: Sequence[list[Value]]) -> list[Value]:
            cells = list(zip(table.columns, *rows, strict=True))[1:]
            return [
                name,
                *(_sum(x) if column.title in _ADDING_TITLES else "" for column, *x in cells),
            ]

        rows = [row for row in table.rows if self._is_shown(str(row[0]))]
        if hidden := [row for row in table.rows if not self._is_shown(str(row[0]))]:
            rows.append(added(OTHERS, hidden))
        return replace(table, rows=rows, total=added(TOTAL, table.rows) if len(rows) > 1 else [])

    def _table(
        self,
        title: str,
        first: str,
        exposures: Mapping[str, Exposure],
        chosen: Sequence[Measure],
        whole: Whole,
    ) -> Table:
        columns = [Column(first, "text"), *(Column(*measure[:2]) for measure in chosen)]
        rows: list[list[Value]] = [
            [name, *(measure.of(own, whole) for measure in chosen)]
            for name, own in exposures.items()
        ]
        return Table(title, columns, rows, self._currency)

    def _is_shown(self, brand: str) -> bool:
        return self.rivals or self.sponsor in (None, brand)

    def _rank(self, brands: Mapping[str, Exposure]) -> str:
        seen = [brand for brand, own in brands.items() if own.totals.logos]
        return (
            f"{seen.index(self.sponsor) + 1} of {len(seen)}" if self.sponsor in seen else "Not seen"
        )

    @property
    def _event_measures(self) -> list[Measure]:
        return [x for x in self.main_measures if x not in (measures.APPEARANCES, measures.LOGOS)]

    @property
    def _currency(self) -> str:
        return self.valuation.schedule.currency


def _ranked(brands: Mapping[str, Exposure]) -> dict[str, Exposure]:
    def order(brand: str) -> tuple[float, float, float, str]:
        own = brands[brand]
        return -own.totals.seconds, -own.weighted_seconds, -own.totals.photo_share_sum, brand

    return {brand: brands[brand] for brand in sorted(brands, key=order)}


def _whole(brands: Mapping[str, Exposure]) -> Whole:
    totals = [own.totals for own in brands.values()]
    return Whole(sum(x.seconds for x in totals), sum(x.photo_share_sum for x in totals))


def _sum(values: Iterable[Value]) -> float:
    return sum(value for value in values if isinstance(value, int | float))
