"""Verdicts counted by pair of brands and by size."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from logocli._report.verdicts import Verdict, Verdicts

_SIZE_EDGES = (32, 64, 128, 256)
SIZE_TITLES = ("Under 32", "32 to 64", "64 to 128", "128 to 256", "256 and up")
_MATRIX_BRANDS = 40


@dataclass(frozen=True)
class Confusion:
    """Counts by true brand and detected brand. None stands for no box on that side.

    Attributes:
        brands: The rows and columns: all brands, or else those with the most mistakes.
        hidden: How many further brands there are.
    """

    brands: list[str]
    hidden: int
    counts: Counter[tuple[str | None, str | None]]
    totals: Counter[str | None]


def confusion(verdicts: Verdicts) -> Confusion:
    pairs: list[tuple[str | None, str | None]]
    pairs = [(logo.brand, logo.matched_brand) for logo in verdicts.logos]
    pairs += [
        (None, detection.brand)
        for detection in verdicts.detections
        if detection.matched_brand is None
    ]
    mistakes: Counter[str] = Counter()
    for verdict in (*verdicts.logos, *verdicts.detections):
        mistakes[verdict.brand] += not verdict.correct
    brands = sorted((brand for brand, _ in mistakes.most_common(_MATRIX_BRANDS)), key=str.casefold)
    totals = Counter(true_brand for true_brand, _ in pairs)
    return Confusion(brands, len(mistakes) - len(brands), Counter(pairs), totals)


def by_size(verdicts: Sequence[Verdict]) -> list[tuple[int, int]]:
    """Return how many are right, and how many there are, under each of `SIZE_TITLES`."""
    counts = Counter(
        (bisect_right(_SIZE_EDGES, verdict.side), verdict.correct) for verdict in verdicts
    )
    buckets = range(len(SIZE_TITLES))
    return [
        (counts[bucket, True], counts[bucket, True] + counts[bucket, False]) for bucket in buckets
    ]
