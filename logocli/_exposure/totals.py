"""How much each brand is seen: totals for photos, and appearances in video."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from itertools import groupby, pairwise
from operator import attrgetter

import numpy as np

from logocli._base import UNKNOWN, Regions, box_areas
from logocli._formats.results.entries import PhotoResult

# Timestamps and durations are each rounded to the millisecond.
_ROUNDING = 0.0025
_FULL_SIZE = 0.1  # A brand that covers this share of the picture counts in full.


@dataclass
class _Sums:
    photos: int = 0
    frames: int = 0
    logos: int = 0
    score_sum: float = 0.0
    share_sum: float = 0.0
    centrality_sum: float = 0.0

    @property
    def mean_score(self) -> float:
        return self.score_sum / max(self.logos, 1)

    @property
    def mean_share(self) -> float:
        """The share of the picture that the brand covers, in the photos and frames that show it."""
        return self.share_sum / max(self.photos + self.frames, 1)

    @property
    def mean_centrality(self) -> float:
        """The mean over the same pictures: 1 at the centre of the picture, and 0 in a corner."""
        return self.centrality_sum / max(self.photos + self.frames, 1)

    def _add(self, other: "_Sums") -> None:
        for name in _SUMS:
            setattr(self, name, getattr(self, name) + getattr(other, name))


_SUMS = [member.name for member in fields(_Sums)]


@dataclass
class Appearance(_Sums):
    """An unbroken time on screen within one shot, from `start` to `end` seconds."""

    start: float = 0.0
    end: float = 0.0
    shot: int | None = None
    span_sum: float = 0.0
    weighted_span_sum: float = 0.0

    @property
    def weighted_seconds(self) -> float:
        return (self.end - self.start) * self.weighted_span_sum / max(self.span_sum, 1e-9)

    def _absorb(self, other: "Appearance") -> None:
        self._add(other)
        self.start, self.end = min(self.start, other.start), max(self.end, other.end)
        self.span_sum += other.span_sum
        self.weighted_span_sum += other.weighted_span_sum


@dataclass
class Totals(_Sums):
    """One brand's `photos`, video `frames`, `logos` and appearances."""

    appearances: list[Appearance] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        """The time on screen. Several logos at once count once."""
        return round(sum(span.end - span.start for span in self.appearances), 3)

    @property
    def weighted_seconds(self) -> float:
        """The time on screen, with each moment weighted by its `prominence`."""
        return round(sum(span.weighted_seconds for span in self.appearances), 3)


def prominence(share: float, centrality: float) -> float:
    """Return the weight of a moment, from 0 to 1, by the brand's size and place in the picture."""
    return min(1.0, math.sqrt(share / _FULL_SIZE)) * (1 + centrality) / 2


def shares_of_seconds(totals: Mapping[str, Totals]) -> dict[str, float]:
    """Return each brand's share of all the named brands' seconds."""
    seconds = {brand: total.seconds for brand, total in totals.items() if brand != UNKNOWN}
    whole = sum(seconds.values()) or 1
    return {brand: duration / whole for brand, duration in seconds.items()}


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


def add_appearance(earlier: list[Appearance], new: Appearance) -> None:
    """Append a frame's interval to a video's appearances, merging those that touch in one shot."""
    if new.end <= new.start:
        return
    while earlier and earlier[-1].shot == new.shot and new.start <= earlier[-1].end + _ROUNDING:
        new._absorb(earlier.pop())
    if earlier:  # An untracked box lasts until the next sampled frame, which may be past a cut.
        earlier[-1].end = max(earlier[-1].start, min(earlier[-1].end, new.start))
    earlier.append(new)


def covered_area(logos: Regions) -> float:
    """Return the sum of the logos' areas, but no more than their upright boxes cover together."""
    area = 0.0
    rows = sorted(logos.boxes.tolist(), key=lambda box: box[1])
    edges = sorted({x for box in rows for x in box[::2]})
    for left, right in pairwise(edges):
        covered_to = float("-inf")
        for x0, y0, x1, y1 in rows:
            if x0 <= left and right <= x1 and y1 > covered_to:
                area += (right - left) * (y1 - max(y0, covered_to))
                covered_to = y1
    return min(area, float(box_areas(logos.corners).sum())) if logos.is_turned.any() else area


def _count(picture: PhotoResult, min_score: float | None, totals: dict[str, Totals]) -> None:
    if not len(found := picture.scoring(min_score)):
        return
    size = np.array([picture.width, picture.height])
    is_still = picture.timestamp is None
    offsets = (found.boxes[:, :2] + found.boxes[:, 2:]) / size - 1
    centralities = 1 - np.hypot(*offsets.T) / math.sqrt(2)
    areas = box_areas(found.boxes)
    for brand in dict.fromkeys(found.labels.tolist()):
        of_brand = found.labels == brand
        share = covered_area(found[of_brand]) / (picture.width * picture.height)
        centrality = max(
            0.0, float(centralities[of_brand] @ areas[of_brand] / areas[of_brand].sum())
        )
        appearance = Appearance(
            photos=int(is_still),
            frames=int(not is_still),
            logos=int(of_brand.sum()),
            score_sum=float(found.scores[of_brand].sum()),
            share_sum=share,
            centrality_sum=centrality,
            shot=picture.shot,
        )
        totals.setdefault(brand, Totals())._add(appearance)
        if not is_still:
            appearance.start, appearance.end = picture.extent(found[of_brand])
            appearance.span_sum = appearance.end - appearance.start
            appearance.weighted_span_sum = appearance.span_sum * prominence(share, centrality)
            add_appearance(totals[brand].appearances, appearance)
