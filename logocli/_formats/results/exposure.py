"""How much each brand is seen: totals for photos, and appearances in video."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import attrgetter

from logocli._base.arrays import Array
from logocli._formats.results.entries import PhotoResult

# Timestamps and durations are each rounded to the millisecond.
_ROUNDING = 0.0025


@dataclass
class _Sums:
    photos: int = 0
    frames: int = 0
    logos: int = 0
    score_sum: float = 0.0
    share_sum: float = 0.0

    @property
    def mean_score(self) -> float:
        return self.score_sum / self.logos

    @property
    def mean_share(self) -> float:
        """The share of the picture that the brand covers, in the photos and frames that show it."""
        return self.share_sum / (self.photos + self.frames)

    def _add(self, other: "_Sums") -> None:
        self.photos += other.photos
        self.frames += other.frames
        self.logos += other.logos
        self.score_sum += other.score_sum
        self.share_sum += other.share_sum


@dataclass
class Appearance(_Sums):
    """An unbroken run of sampled frames that show a brand, from `start` to `end` seconds."""

    start: float = 0.0
    end: float = 0.0


@dataclass
class Totals(_Sums):
    """One brand's `photos`, video `frames`, `logos` and appearances."""

    appearances: list[Appearance] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        """The time on screen. Several logos at once count once."""
        return round(sum(shown.end - shown.start for shown in self.appearances), 3)


def totals_by_file(
    photos: Iterable[PhotoResult], min_score: float | None = None
) -> Iterator[tuple[str, dict[str, Totals]]]:
    """Yield each file's totals by brand. A video's frames must be together and in order."""
    for name, pictures in groupby(photos, attrgetter("name")):
        totals: dict[str, Totals] = {}
        for picture in pictures:
            _count(picture, min_score, totals)
        yield name, totals


def totals_by_brand(
    photos: Iterable[PhotoResult], min_score: float | None = None
) -> dict[str, Totals]:
    """Return each brand's totals over all files. `min_score` takes the place of the thresholds."""
    overall: dict[str, Totals] = {}
    for _, totals in totals_by_file(photos, min_score):
        add_totals(overall, totals)
    return overall


def add_totals(overall: dict[str, Totals], more: Mapping[str, Totals]) -> None:
    for brand, totals in more.items():
        overall.setdefault(brand, Totals())._add(totals)
        overall[brand].appearances += totals.appearances


def covered_area(boxes: Array) -> float:
    """Return the area that boxes cover, with overlaps counted once."""
    area = 0.0
    rows = sorted(boxes.tolist(), key=lambda box: box[1])
    edges = sorted({x for box in rows for x in box[::2]})
    for left, right in pairwise(edges):
        reach = float("-inf")
        for x0, y0, x1, y1 in rows:
            if x0 <= left and right <= x1 and y1 > reach:
                area += (right - left) * (y1 - max(y0, reach))
                reach = y1
    return area


def _count(picture: PhotoResult, min_score: float | None, totals: dict[str, Totals]) -> None:
    found, start = picture.scoring(min_score), picture.timestamp
    for brand in dict.fromkeys(found.labels.tolist()):
        own = found.labels == brand
        seen = _Sums(
            photos=int(start is None),
            frames=int(start is not None),
            logos=int(own.sum()),
            score_sum=float(found.scores[own].sum()),
            share_sum=covered_area(found.boxes[own]) / (picture.width * picture.height),
        )
        totals.setdefault(brand, Totals())._add(seen)
        if start is not None:
            runs = totals[brand].appearances
            if not runs or start > runs[-1].end + _ROUNDING:
                runs.append(Appearance(start=start))
            runs[-1].end = round(start + (picture.duration or 0), 3)
            runs[-1]._add(seen)
