"""What a run over a folder came to."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from logocli._base.boxes import box_areas
from logocli._formats.results import PhotoResult, Skipped


@dataclass
class BrandTotals:
    """`score_sum` adds up the logos' scores, and `share_sum` their shares of their photos."""

    photos: int = 0
    logos: int = 0
    score_sum: float = 0.0
    share_sum: float = 0.0

    @property
    def mean_score(self) -> float:
        return self.score_sum / self.logos

    @property
    def mean_share(self) -> float:
        """The share of the picture that the brand covers, in the photos that show it."""
        return self.share_sum / self.photos


@dataclass
class Summary:
    """The totals of a run. The detections themselves are in `output`.

    Attributes:
        model: Which model, or which proposer, ran.
        brands: The brands that were looked for.
        found: Totals for those that were found.
        moved_aside: The new name of a different job's file that stood at `output`.
    """

    output: Path
    model: str
    brands: list[str]
    photos: int = 0
    found: dict[str, BrandTotals] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    moved_aside: Path | None = None

    def count(self, result: PhotoResult | Skipped) -> None:
        if isinstance(result, Skipped):
            self.skipped.append(result)
            return
        self.photos += 1
        for brand in np.unique(result.detections.labels).tolist():
            own = result.detections[result.detections.labels == brand]
            totals = self.found.setdefault(brand, BrandTotals())
            totals.photos += 1
            totals.logos += len(own)
            totals.score_sum += float(own.scores.sum())
            totals.share_sum += float(box_areas(own.boxes).sum()) / (result.width * result.height)
