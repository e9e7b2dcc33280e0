"""A trained pipeline, and what it finds in one photo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from logocli._base import (
    HINT,
    SOURCE,
    UNKNOWN,
    Array,
    Photo,
    Regions,
    UsageError,
    brand_key,
    suggest,
)
from logocli._pipeline.brand_names import OtherNames, brands_by_key, names_beside
from logocli._pipeline.describer import CachedDescriber
from logocli._pipeline.extraction import Extraction, extract
from logocli._pipeline.suppression import SuppressionOptions, suppress
from logocli._plugins import Brand, Focuses, HoldsPictures, OpenClassifier, Parts
from logocli._store.store import Store


class Calibration(NamedTuple):
    """The logistic curve from a classifier's score to the probability of being right."""

    slope: float = 1.0
    intercept: float = 0.0

    def chances(self, scores: Array) -> Array:
        return np.exp(-np.logaddexp(0, -(self.slope * scores + self.intercept)))


class Findings(NamedTuple):
    """One photo's detections, and its best candidates below the threshold. Both are best first."""

    detections: Regions
    candidates: Regions


@dataclass(frozen=True)
class Model:
    """Fitted plugins, with the brands that they report.

    Attributes:
        method: The name of the method that it started from.
        thresholds: The least score of a detection, for each reported brand. The classifier may
            know further brands, which then serve as distractors. With `UNKNOWN` among the keys,
            logos that it cannot name are reported too.
        default_threshold: The threshold of a brand that is added later.
        training: A record of how it was trained.
        other_names: The further names of brands, by which they may be asked for too.
    """

    method: str
    parts: Parts
    thresholds: Mapping[str, float]
    default_threshold: float = 0.5
    calibration: Calibration = field(default_factory=Calibration)
    suppression: SuppressionOptions = field(default_factory=SuppressionOptions)
    training: Mapping[str, Any] = field(default_factory=dict)
    other_names: OtherNames = field(default_factory=dict)

    @property
    def brands(self) -> list[str]:
        """The brands that it reports."""
        return [name for name in self.thresholds if name != UNKNOWN]

    @property
    def settings(self) -> dict[str, dict[str, Any]]:
        """Every option that bears on detection, by section."""
        sections = {part.name: part.options for part in self.parts}
        sections["suppression"] = self.suppression
        return {name: options.model_dump(mode="json") for name, options in sections.items()}

    def count_pictures(self) -> int:
        """Return how many crops of the user's pictures it holds, and would pass on if shared."""
        return sum(part.count_pictures() for part in self.parts if isinstance(part, HoldsPictures))

    def prepare(self) -> None:
        """Let the plugins fetch or build what they need."""
        for part in self.parts:
            part.prepare()

    def find(self, photo: Photo, cache: Store | None = None) -> Findings:
        """Return the logos in one photo. `cache` is as for `extract`."""
        return self.decide(self.rank(*extract(self.parts, [photo], cache=cache)))

    def rank(self, extraction: Extraction) -> Regions:
        """Return described regions named and suppressed, with the classifier's own scores."""
        if not len(extraction.regions):
            return Regions.empty()
        features = self.parts.for_classifier(extraction.features)
        named = self.parts.classifier.classify(features, extraction.regions)
        named = named.without_columns(SOURCE, HINT).clipped(extraction.width, extraction.height)
        return suppress(named, self.suppression)

    def decide(self, ranked: Regions) -> Findings:
        """Keep the reported brands, turn scores into probabilities, and apply the thresholds."""
        scored = self.calibrated(ranked)
        weak = scored.scores < np.array([self.thresholds[x] for x in scored.labels], np.float32)
        return Findings(scored[~weak], scored[weak][: self.suppression.candidates])

    def calibrated(self, ranked: Regions) -> Regions:
        """Return the regions of the reported brands, with probabilities for scores."""
        spellings = brands_by_key(self.thresholds, self.other_names)
        names = [spellings.get(brand_key(label)) for label in ranked.labels]
        reported = ranked[np.array([name is not None for name in names], bool)]
        labels = [name for name in names if name is not None]
        probabilities = self.calibration.chances(reported.scores)
        return Regions(reported.boxes, probabilities, labels, reported.data)

    def with_threshold(self, score: float) -> Self:
        """Return the model with one threshold for all brands."""
        return replace(self, thresholds=dict.fromkeys(self.thresholds, score))

    def looking_for(self, brands: Sequence[str | Brand], cache: Store | None = None) -> Self:
        """Return a model that reports just these brands, as spelt here, learning what is new.

        With a `cache`, a name or a piece of artwork is embedded only once.
        """
        known = brands_by_key(self.thresholds, self.other_names)
        wanted: dict[str, Brand] = {}
        for brand in (Brand(given) if isinstance(given, str) else given for given in brands):
            wanted.setdefault(brand_key(brand.name), brand)
        # The classifier goes on knowing a brand by the name that it learned it under.
        learned = {brand.name: known.get(key) for key, brand in wanted.items()}
        thresholds, other_names, new = {}, {}, []
        for brand in wanted.values():
            stored = learned[brand.name]
            thresholds[brand.name] = self.thresholds[stored] if stored else self.default_threshold
            earlier = [stored, *self.other_names.get(stored, ())] if stored else []
            if names := names_beside(brand.name, [*earlier, *brand.other_names]):
                other_names[brand.name] = names
            if not stored or brand.artwork or brand.other_names:
                new.append(replace(brand, name=stored or brand.name))
        brands_by_key(thresholds, other_names)
        # After a review's rename, the classifier knows a brand by one of its other names.
        reported = [stored or name for name, stored in learned.items()]
        reported += [other for name in reported for other in self.other_names.get(name, ())]
        parts = self.taught_parts(new, reported, cache)
        return replace(self, parts=parts, thresholds=thresholds, other_names=other_names)

    def with_unknown(self, threshold: float | None) -> Self:
        """Return the model reporting logos that it cannot name from this score up, or never."""
        named = {name: self.thresholds[name] for name in self.brands}
        return replace(self, thresholds=named | ({} if threshold is None else {UNKNOWN: threshold}))

    def taught_parts(
        self, new: Sequence[Brand], reported: Sequence[str], cache: Store | None
    ) -> Parts:
        """Return parts that know the `new` brands too, and expect to report just some."""
        classifier = self.parts.classifier
        if isinstance(classifier, OpenClassifier):
            learner = classifier.copy()
            proposers = [proposer.copy() for proposer in self.parts.proposers]
            if new:
                learner.add_brands(new, CachedDescriber(self.parts, cache or Store()))
                for proposer in proposers:
                    proposer.add_brands(new)
            if isinstance(learner, Focuses):
                learner.focus(reported)
            return Parts.of([*proposers, *self.parts.features, learner])
        if strange := [brand.name for brand in new if brand.name not in self.thresholds]:
            raise UsageError(
                f"This model does not know the brand '{strange[0]}', and its classifier cannot "
                f"learn one by name. {suggest(strange[0], self.brands)}"
            )
        if drawn := [brand.name for brand in new if brand.artwork]:
            raise UsageError(
                f"This model learns only from labelled photos, so it cannot use the artwork of "
                f"'{drawn[0]}'. Leave the artwork out, or use the default model."
            )
        return self.parts
