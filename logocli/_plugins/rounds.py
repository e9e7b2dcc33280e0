"""Joining the regions of several proposers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from logocli._base import BACKGROUND, HINT, SOURCE, Photo, Regions, box_overlaps
from logocli._plugins.abilities import ProposesBatches, ProposesQuickly
from logocli._plugins.cache_keys import cache_key, hashed
from logocli._plugins.contract import Proposer

_DUPLICATE_IOU = 0.7


@dataclass(frozen=True)
class Round:
    """Proposers whose regions are described and stored together, after those of `previous`."""

    proposers: list[Proposer]
    previous: "Round | None"

    @cached_property
    def key(self) -> bytes:
        """The cache key of its regions. It is computed once, so they must be fitted by then."""
        return hashed(self.previous.key if self.previous else b"", cache_key(self.proposers))

    def propose(self, photos: Sequence[Photo], earlier: Sequence[Regions]) -> list[Regions]:
        """Return the regions that it adds to the `earlier` ones of each photo."""
        joined = earlier
        for proposer in self.proposers:
            proposals: Iterable[Regions] = (
                proposer.propose_batch(photos)
                if isinstance(proposer, ProposesBatches)
                else map(proposer.propose, photos)
            )
            joined = [
                _join(kept, new.clipped(photo.width, photo.height), proposer)
                for photo, kept, new in zip(photos, joined, proposals, strict=True)
            ]
        return [regions[len(old) :] for regions, old in zip(joined, earlier, strict=True)]


def in_rounds(proposers: Iterable[Proposer]) -> list[Round]:
    """Begin a round with each proposer that learns.

    A trained model then shares the first round's stored work with the model that it started from.
    """
    rounds: list[Round] = []
    for proposer in proposers:
        if proposer.learns or not rounds:
            rounds.append(Round([], rounds[-1] if rounds else None))
        rounds[-1].proposers.append(proposer)
    return rounds


def propose_quickly(proposers: Iterable[Proposer], photo: Photo) -> Regions:
    """Return the joined regions of those proposers that have a quick way."""
    joined = Regions.empty()
    for proposer in proposers:
        if isinstance(proposer, ProposesQuickly):
            new = proposer.propose_quickly(photo).clipped(photo.width, photo.height)
            joined = _join(joined, new, proposer)
    return joined


def _join(kept: Regions, new: Regions, proposer: Proposer) -> Regions:
    """Append a proposer's regions. One that repeats a kept box is dropped, unless labelled."""
    is_distinct = box_overlaps(new.outlines, kept.outlines).max(axis=1, initial=0) < _DUPLICATE_IOU
    columns: dict[str, Any] = {SOURCE: proposer.name, HINT: not proposer.gives_probabilities}
    return Regions.merge(
        [kept, new[is_distinct | (new.labels != BACKGROUND)].with_columns(columns)]
    )
