"""Plugins joined into one pipeline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from logocli._base import Array, Features, Floats, Photo, Regions, UsageError, unit
from logocli._plugins.abilities import DescribesBatches, DescribesQuickly, RecognisesAssets
from logocli._plugins.cache_keys import cache_key, hashed
from logocli._plugins.contract import Classifier, Feature, Plugin, Proposer, Stage
from logocli._plugins.rounds import Round, in_rounds


@dataclass(frozen=True)
class Parts:
    """One or more proposers, one or more features, and one classifier."""

    proposer: Proposer
    features: tuple[Feature, ...]
    classifier: Classifier
    further_proposers: tuple[Proposer, ...] = ()

    @classmethod
    def of(cls, plugins: Iterable[Plugin]) -> "Parts":
        """Return plugins of the three kinds, each in its place."""
        listed = list(plugins)
        first, *further = (plugin for plugin in listed if isinstance(plugin, Proposer))
        features = (plugin for plugin in listed if isinstance(plugin, Feature))
        (classifier,) = (plugin for plugin in listed if isinstance(plugin, Classifier))
        return cls(first, tuple(features), classifier, tuple(further))

    def __iter__(self) -> Iterator[Plugin]:
        return iter((*self.proposers, *self.features, self.classifier))

    @property
    def proposers(self) -> tuple[Proposer, ...]:
        return self.proposer, *self.further_proposers

    @property
    def active_proposers(self) -> tuple[Proposer, ...]:
        """A further proposer that has learned nothing yet has nothing to add."""
        further = (each for each in self.further_proposers if each.state() or not each.learns)
        return self.proposer, *further

    @property
    def stages(self) -> tuple[Stage, ...]:
        return *self.proposers, *self.features

    @cached_property
    def asset_recogniser(self) -> RecognisesAssets | None:
        return next((each for each in self.features if isinstance(each, RecognisesAssets)), None)

    @cached_property
    def for_naming(self) -> "Parts":
        """These parts without the features that only recognise assets."""
        kept = tuple(each for each in self.features if not isinstance(each, RecognisesAssets))
        return self if kept == self.features else replace(self, features=kept)

    @property
    def block_names(self) -> list[str]:
        return [block for feature in self.features for block in feature.block_names]

    @cached_property
    def rounds(self) -> list[Round]:
        return in_rounds(self.proposers)

    @cached_property
    def features_key(self) -> bytes:
        """The features' cache key. It is computed once, so they must be fitted by then."""
        return cache_key(self.features)

    @property
    def key(self) -> bytes:
        """A cache key of all the plugins."""
        return hashed(self.rounds[-1].key, self.features_key, cache_key([self.classifier]))

    def blocks(
        self, photos: Sequence[Photo], regions: Sequence[Regions], quickly: bool = False
    ) -> list[Features]:
        """Return the blocks of all the features, for each photo and its one or more regions.

        Args:
            quickly: The photos are frames of a video, with only a few regions in each.
        """
        gathered: list[dict[str, Array]] = [{} for _ in photos]
        for feature in self.features:
            outputs: Iterable[Array | Mapping[str, Array]]
            if quickly and isinstance(feature, DescribesQuickly):
                outputs = map(feature.describe_quickly, photos, regions)
            elif isinstance(feature, DescribesBatches):
                outputs = feature.describe_batch(photos, regions)
            else:
                outputs = map(feature.describe, photos, regions)
            for blocks, output in zip(gathered, outputs, strict=True):
                blocks.update(feature.as_blocks(output))
        return [Features(blocks) for blocks in gathered]

    def text_blocks(self, texts: Sequence[str]) -> Features:
        """Return the blocks that can place text, with one row for each text."""
        blocks: dict[str, Array] = {}
        for feature in self.features:
            if (output := feature.describe_text(texts)) is not None:
                blocks.update(feature.as_blocks(output))
        return Features(blocks)

    def for_classifier(self, features: Features) -> Any:
        """Return the blocks that the classifier reads or, if it names none, the numbers joined."""
        reads = [*self.classifier.reads, *self.classifier.may_read]
        return (
            features.only(reads) if reads else features.only(self.for_naming.block_names).joined()
        )

    def descriptors(self, features: Features) -> Floats:
        """Return a unit vector for each region, for comparing it with others by the cosine."""
        pairs = self._visual(features)
        return unit(np.hstack([feature.descriptors(rows) for feature, rows in pairs]))

    def _visual(self, features: Features) -> Iterator[tuple[Feature, Any]]:
        """Yield each feature that gives appearance, with its rows as it returned them."""
        for feature in self.features:
            if feature.gives_appearance:
                rows = features.only(feature.blocks) if feature.blocks else features[feature.name]
                yield feature, rows


def check_parts(parts: Parts) -> Parts:
    """Refuse plugins that cannot work together."""
    objections = [(part, part.objection(parts)) for part in parts]
    for part, reason in *objections, (parts.classifier, _block_fault(parts)):
        if reason:
            raise UsageError(f"The {part.kind} '{part.name}' cannot work here: {reason}")
    return parts


def _block_fault(parts: Parts) -> str | None:
    classifier, advice = parts.classifier, "Choose another --feature, --classifier or --method."
    given = parts.block_names
    if twice := [block for block in given if given.count(block) > 1]:
        return f"two features give it the block '{twice[0]}'. {advice}"
    if missing := [block for block in classifier.reads if block not in given]:
        return f"it reads the block '{missing[0]}', which no feature gives. {advice}"
    read = {*classifier.reads, *classifier.may_read}
    unread = [each for each in parts.for_naming.features if read.isdisjoint(each.block_names)]
    if read and unread:
        return f"it does not read the feature '{unread[0].name}'. {advice}"
    return None
