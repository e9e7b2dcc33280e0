"""Totals as the rows of a results file, and of the summary table."""

from collections.abc import Iterator, Mapping
from typing import Any

from logocli._exposure.totals import Appearance, Totals, shares_of_seconds

SUMMARY_COLUMNS = (
    *("brand", "file", "logos", "photos", "frames"),
    *("seconds", "appearances", "mean_share", "mean_score"),
    *("share_of_seconds", "mean_centrality", "weighted_seconds"),
)


def appearance_fields(appearance: Appearance) -> dict[str, Any]:
    """Return the figures of an entry in a results file's `appearances`."""
    return {
        "start": appearance.start,
        "end": appearance.end,
        "frames": appearance.frames,
        "mean_score": round(appearance.mean_score, 6),
        "mean_share": round(appearance.mean_share, 6),
        "mean_centrality": round(appearance.mean_centrality, 4),
        "weighted_seconds": round(appearance.weighted_seconds, 3),
    }


def total_fields(totals: Totals, share_of_seconds: float) -> dict[str, Any]:
    """Return the figures of an entry in a results file's `totals`."""
    return {
        "photos": totals.photos,
        "logos": totals.logos,
        "seconds": totals.seconds,
        "appearances": len(totals.appearances),
        "share_of_seconds": round(share_of_seconds, 6),
        "mean_share": round(totals.mean_share, 6),
        "mean_centrality": round(totals.mean_centrality, 4),
        "weighted_seconds": totals.weighted_seconds,
    }


def summary_rows(file_name: str, by_brand: Mapping[str, Totals]) -> Iterator[list[Any]]:
    """Yield one file's rows of `SUMMARY_COLUMNS`, by brand."""
    shares = shares_of_seconds(by_brand)
    for brand, totals in sorted(by_brand.items()):
        fields = total_fields(totals, shares.get(brand, 0)) | {
            "brand": brand,
            "file": file_name,
            "frames": totals.frames,
            "mean_score": round(totals.mean_score, 4),
        }
        yield [fields[column] for column in SUMMARY_COLUMNS]
