"""Plugins joined into one pipeline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from logocli._base.arrays import Floats
from logocli._base.boxes import box_overlaps
from logocli._base.errors import UsageError
from logocli._base.features import Features
from logocli._base.names import BACKGROUND
from logocli._base.photo import Photo
from logocli._base.regions import HINT, SOURCE, Regions
from logocli._plugins.contract import Classifier, Feature, Plugin, Proposer, Stage

_SAME_REGION = 0.7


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
    def stages(self) -> tuple[Stage, ...]:
        return *self.proposers, *self.features

    def without_fold(self, fold: int) -> "Parts | None":
        """Return the parts as if their stages had not seen this fold, if all of them can."""
        stages = [stage.without_fold(fold) for stage in self.stages]
        able = [stage for stage in stages if stage is not None]
        return Parts.of([*able, self.classifier]) if len(able) == len(stages) else None

    @property
    def spaces(self) -> Mapping[str, str]:
        """The `Feature.space` of each block."""
        return {block: one.space for one in self.features for block in one.block_names}

    def propose(self, photo: Photo) -> Regions:
        """Return the regions of all the proposers."""
        return Regions.merge(self.propose_in_rounds(photo))

    def propose_in_rounds(self, photo: Photo) -> list[Regions]:
        """Return the regions that each of `in_rounds` adds."""
        found: list[Regions] = []
        for proposers in in_rounds(self.proposers):
            found.append(added_proposals(proposers, photo, Regions.merge(found)))
        return found

    def blocks(self, photo: Photo, regions: Regions) -> Features:
        """Return the blocks of all the features; with no regions, none."""
        described = self.features if len(regions) else ()
        return _gathered((one, one.describe(photo, regions)) for one in described)

    def for_classifier(self, features: Features) -> Any:
        """Return the blocks that the classifier reads or, if it names none, the numbers joined."""
        reads = [*self.classifier.reads, *self.classifier.may_read]
        return features.only(reads) if reads else features.joined()

    def describe(self, photo: Photo, regions: Regions) -> Any:
        """Return the regions' features, as the classifier takes them."""
        return self.for_classifier(self.blocks(photo, regions))

    def describe_text(self, texts: Iterable[str]) -> Any:
        """Return the same for texts, or None if no feature can place text."""
        listed = list(texts)
        placed = _gathered((one, one.describe_text(listed)) for one in self.features)
        if not placed or self.classifier.reads:
            return self.for_classifier(placed) if placed else None
        # Joined rows must line up with a region's, so the blocks that hold no text are zeros.
        blank = self.blocks(Photo(np.zeros((64, 64, 3), np.uint8)), Regions([[0, 0, 64, 64]]))
        zeros = {name: np.zeros_like(rows).repeat(len(listed), 0) for name, rows in blank.items()}
        return Features({**zeros, **placed}).joined()

    def appearance(self, features: Features) -> Floats:
        """Return the columns that say what each region shows."""
        return np.hstack([one.appearance(rows) for one, rows in self._showing(features)])

    def descriptors(self, features: Features) -> Floats:
        """Return a unit vector for each region, for comparing it with others by the cosine."""
        rows = np.hstack([one.descriptors(rows) for one, rows in self._showing(features)])
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)

    def _showing(self, features: Features) -> Iterator[tuple[Feature, Any]]:
        for one in (one for one in self.features if one.gives_appearance):
            yield one, features.only(one.blocks) if one.blocks else features[one.name]


def in_rounds(proposers: Iterable[Proposer]) -> list[list[Proposer]]:
    """Return the proposers that have work to do. Each one that learns begins a new round."""
    rounds: list[list[Proposer]] = []
    for proposer in (one for one in proposers if not one.is_idle):
        if proposer.learns or not rounds:
            rounds.append([])
        rounds[-1].append(proposer)
    return rounds


def added_proposals(proposers: Sequence[Proposer], photo: Photo, earlier: Regions) -> Regions:
    """Return the proposers' regions within the photo, with the columns `SOURCE` and `HINT`.

    A region that an earlier proposer has all but given is left out, unless it has a label.
    """
    found = earlier
    for proposer in proposers:
        own = proposer.propose(photo).clipped(photo.width, photo.height)
        is_new = box_overlaps(own.boxes, found.boxes).max(axis=1, initial=0) < _SAME_REGION
        columns: dict[str, Any] = {SOURCE: proposer.name, HINT: not proposer.gives_probabilities}
        own = own[is_new | (own.labels != BACKGROUND)].with_columns(columns)
        found = Regions.merge([found, own])
    return found[len(earlier) :]


def check_parts(parts: Parts) -> Parts:
    """Refuse plugins that cannot work together."""
    objections = [(part, part.objection(parts)) for part in parts]
    for part, reason in *objections, (parts.classifier, _block_fault(parts)):
        if reason:
            raise UsageError(f"The {part.kind} '{part.name}' cannot work here: {reason}")
    return parts


def _block_fault(parts: Parts) -> str | None:
    classifier, advice = parts.classifier, "Choose another --feature, --classifier or --method."
    given = [block for feature in parts.features for block in feature.block_names]
    if twice := [block for block in given if given.count(block) > 1]:
        return f"two features give it the block '{twice[0]}'. {advice}"
    if missing := [block for block in classifier.reads if block not in given]:
        return f"it reads the block '{missing[0]}', which no feature gives. {advice}"
    read = {*classifier.reads, *classifier.may_read}
    if read and (idle := [one for one in parts.features if read.isdisjoint(one.block_names)]):
        return f"it does not read the feature '{idle[0].name}'. {advice}"
    return None


def _gathered(outputs: Iterable[tuple[Feature, Any]]) -> Features:
    blocks: dict[str, Any] = {}
    for feature, output in outputs:
        if output is not None:
            blocks |= feature.as_blocks(output)
    return Features(blocks)
