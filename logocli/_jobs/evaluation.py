"""Scoring one results file against the ground truth."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from logocli._base import UNKNOWN, LogocliError, Regions, are_unknown
from logocli._formats.labels.dataset import Dataset
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.reader import Results
from logocli._formats.results.writer import PROPOSAL_LABEL
from logocli._metrics.comparison import Comparison, best_overlaps
from logocli._metrics.pairing import likely_aliases, pair_brands
from logocli._metrics.scores import Scores, score_photos


@dataclass(frozen=True)
class Evaluation:
    """How well one results file matches the truth.

    Attributes:
        photos: The labelled photos.
        without_results: Those of them that the results lack; their logos count as missed.
        without_labels: Photos in the results that are not labelled; they are left out.
        proposals: The results are unnamed regions, so only `abo` and `coverage` are by brand.
        unknown: Detections labelled `unknown`, which are scored apart.
        unknown_on_logos: Those of them that lie on a labelled logo.
        other_brands: Detections of brands that the truth does not list, and so cannot judge.
        trained_on: The labelled photos that were in the model's training set.
        not_sought: The labelled brands that the results never looked for.
        likely_aliases: Of those, each that may be another name of a brand in the results.
        comparisons: What was scored for each labelled photo.
        unscored: Each labelled photo's unknown logos and detections of other brands.
    """

    overall: Scores
    per_brand: dict[str, Scores]
    iou: float
    photos: int
    without_results: int
    without_labels: int
    proposals: bool
    unknown: int
    unknown_on_logos: int
    other_brands: dict[str, int]
    comparisons: list[Comparison] = field(repr=False)
    unscored: list[Regions] = field(repr=False)
    trained_on: int = 0
    not_sought: list[str] = field(default_factory=list)
    likely_aliases: dict[str, str] = field(default_factory=dict)

    def scores_without(self, brands: Iterable[str]) -> Scores | None:
        """Return the scores as if these brands were not labelled; None if that leaves no logo."""
        names = {brand: brand for brand in self.per_brand.keys() - set(brands)}
        kept = [
            replace(
                photo,
                truth=_renamed(photo.truth, names),
                detections=_renamed(photo.detections, names),
                candidates=_renamed(photo.candidates, names),
            )
            for photo in self.comparisons
        ]
        scores, _ = score_photos(kept, self.iou)
        return scores if scores.logos else None

    def as_json(self) -> dict[str, Any]:
        nested = ("overall", "per_brand", "comparisons", "unscored")
        return {
            **asdict(self.overall),
            **{name: value for name, value in vars(self).items() if name not in nested},
            "per_brand": {brand: asdict(scores) for brand, scores in self.per_brand.items()},
        }


def compare(
    truth: Dataset,
    results: Results,
    pairs: Sequence[PhotoResult | None],
    iou: float,
    aliases: Mapping[str, str],
) -> Evaluation:
    """Score `results`. `pairs` has the result for each labelled photo, from `pair_photos`."""
    names = _brand_names(truth, results, aliases)
    empty = Regions.empty()
    comparisons, unscored = [], []
    unknown_on_logos = 0
    for example, crowds, photo in zip(truth.examples, truth.crowds, pairs, strict=True):
        logos = example.truth[~are_unknown(example.truth.labels)]
        detections, candidates = (photo.detections, photo.candidates) if photo else (empty, empty)
        comparisons.append(
            Comparison(logos, _renamed(detections, names), _renamed(candidates, names), crowds)
        )
        others = [row for row, label in enumerate(detections.labels.tolist()) if label not in names]
        unscored.append(detections[others] if others else empty)
        if UNKNOWN in detections.labels:
            unnamed = detections[detections.labels == UNKNOWN]
            unknown_on_logos += int((best_overlaps(unnamed, example.truth) >= iou).sum())

    left_out = Counter(label for regions in unscored for label in regions.labels.tolist())
    overall, per_brand = score_photos(comparisons, iou)
    if results.are_proposals:
        per_brand.pop(PROPOSAL_LABEL, None)
    sought = set(per_brand) if results.are_proposals else set(names.values())
    not_sought = [
        brand for brand, scores in per_brand.items() if scores.logos and brand not in sought
    ]
    unpaired = [brand for brand in results.brands if brand not in names and brand != UNKNOWN]
    paired = {id(photo) for photo in pairs if photo}
    return Evaluation(
        overall=overall,
        per_brand=per_brand,
        iou=iou,
        photos=len(pairs),
        without_results=sum(photo is None for photo in pairs),
        without_labels=len(results.photos) - len(paired),
        proposals=results.are_proposals,
        unknown=left_out.pop(UNKNOWN, 0),
        unknown_on_logos=unknown_on_logos,
        other_brands=dict(left_out.most_common()),
        comparisons=comparisons,
        unscored=unscored,
        trained_on=sum(photo.trained_on for photo in pairs if photo),
        not_sought=not_sought,
        likely_aliases=likely_aliases(not_sought, unpaired),
    )


def _brand_names(truth: Dataset, results: Results, aliases: Mapping[str, str]) -> dict[str, str]:
    """Map each scored brand of the results to its name in the ground truth."""
    found = [brand for brand in results.brands if brand != UNKNOWN]
    # In photos that are declared free of logos, a detection of any brand is wrong.
    if results.are_proposals or not (truth.brands and found):
        return {brand: brand for brand in found}
    if names := pair_brands(truth.brands, found, aliases, results.other_names):
        return names
    likely = likely_aliases(truth.brands, found).items()
    flags = " ".join(f'--alias "{name}={other}"' for name, other in likely) or "--alias"
    raise LogocliError(
        f"The ground truth and the results share no brand: one has {', '.join(truth.brands[:3])}, "
        f"the other {', '.join(found[:3])}. Use another model, or join names with {flags}."
    )


def _renamed(regions: Regions, names: Mapping[str, str]) -> Regions:
    labels = regions.labels.tolist()
    kept = np.array([label in names for label in labels], bool)
    renamed = [names[label] for label in labels if label in names]
    return Regions(regions.boxes[kept], regions.scores[kept], renamed)
