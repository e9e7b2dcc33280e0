"""Evidence from brands' names, which SigLIP places in the same space as pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from logocli import Array, Describer, Floats, Labels
from logocli_deep.embedding import split
from logocli_deep.record import Record, among
from logocli_deep.vectors import log_odds, stacked, unit

_PROMPTS = ("{} logo", "a blurry close-up photo of the {} logo on a product")
# The answers that mean "none of these": a logo of some other brand, or no logo at all.
_OTHER_LOGOS = ("a logo", "a company's emblem", "a brand name", "a label on a product")
_NOT_LOGOS = (
    *("a blurry photo", "a texture", "a pattern", "fabric", "printed text", "a number"),
    *("a road sign", "a person", "a face", "an animal", "a plant", "a building", "a window"),
    *("a car", "a wheel", "a shoe", "clothes", "a bottle", "a glass", "food", "a light", "the sky"),
)
_SHARPNESS = 100
_ALIKE = 13  # A match closer than this is no likelier to be right.
_FEW, _MANY = 32, 500
_SYNONYM = 0.92  # No two bundled names are this close.


@dataclass(frozen=True)
class Names(Record):
    """Names and their vectors. Those not `wanted` are rivals, which only take votes away.

    Attributes:
        generic: The vectors of the answers that name no brand.
        weights: Turn `clues` into the log-odds that a logo is the brand's.
        logo_weights: Turn `logo_clues` into the log-odds that a region is a logo's box.
    """

    brands: Labels
    vectors: Floats
    wanted: Array
    generic: Floats
    weights: Floats
    logo_weights: Floats

    @classmethod
    def of_rivals(
        cls, brands: Labels, describer: Describer, weights: Floats, logo_weights: Floats
    ) -> Self | None:
        """Return None if the describer cannot read."""
        generic = describer.describe_text(_OTHER_LOGOS + _NOT_LOGOS)
        if generic is None:
            return None
        vectors, wanted = _place(brands.tolist(), describer), np.zeros(len(brands), bool)
        return cls(brands, vectors, wanted, split(generic)[0], weights, logo_weights)

    def placed_by(self, describer: Describer) -> Self | None:
        """Return the same names, as rivals, in another backbone's space."""
        return self.of_rivals(self.brands, describer, self.weights, self.logo_weights)

    def adding(self, brands: Sequence[str], describer: Describer) -> Self:
        names = np.array(brands, np.str_)
        new = names[~among(names, self.brands)]
        vectors = [_place(new.tolist(), describer)] if len(new) else []
        return replace(
            self,
            brands=np.concatenate([self.brands, new]),
            vectors=np.vstack([self.vectors, *vectors]),
            wanted=np.r_[self.wanted | among(self.brands, names), np.ones(len(new), bool)],
        )

    def wanting(self, wanted: Array) -> Self:
        return replace(self, wanted=wanted)

    def keeping(self, kept: Array) -> Self:
        brands, vectors, wanted = self.brands[kept], self.vectors[kept], self.wanted[kept]
        return replace(self, brands=brands, vectors=vectors, wanted=wanted)

    def warier(self, among_many: float, among_few: float) -> Self:
        """Lower the log-odds of a name among hundreds, and of one that was picked, by so much."""
        change = np.array([0, 0, 0, (among_many - among_few) / np.log(_MANY / _FEW), -among_many])
        return replace(self, weights=self.weights + change)

    def evidence(self, looks: Floats) -> Floats:
        """Return the (regions, wanted brands) log-odds that a crop shows the brand."""
        return self.clues(looks) @ self.weights

    def clues(self, looks: Floats) -> Floats:
        """Return (regions, wanted brands, 5). The first is the log of each name's share."""
        logits = _SHARPNESS * looks @ self._answers.T
        own = logits[:, : self.wanted.sum()]
        share = own - _total(logits)[:, None]
        # A share near 1 still has degrees: how little is left for all other answers.
        sureness = -np.log(1.001 - np.exp(share))
        # A brand picked out by the user is likelier to be there than one of hundreds.
        picked = np.log(_MANY / np.clip(own.shape[1], _FEW, _MANY))
        likeness = np.minimum(own - _ALIKE, 0)
        return stacked(np.maximum(share, -12), sureness, likeness, picked)

    def logo_clues(self, looks: Floats, scores: Floats) -> Floats:
        """Return (regions, 3)."""
        logits = _SHARPNESS * looks @ self.generic.T
        logos, others = np.split(logits, [len(_OTHER_LOGOS)], axis=1)
        lead = _total(logos) - _total(others)
        return stacked(4 * np.tanh(lead / 4), log_odds(scores))

    @cached_property
    def _answers(self) -> Floats:
        wanted, rivals = self.vectors[self.wanted], self.vectors[~self.wanted]
        # "Mercedes-Benz" is no rival of "Mercedes".
        differs = (rivals @ wanted.T).max(axis=1, initial=0) < _SYNONYM
        return np.vstack([wanted, rivals[differs], self.generic])


def _total(logits: Floats) -> Floats:
    top = logits.max(axis=1)
    return top + np.log(np.exp(logits - top[:, None]).sum(axis=1))


def _place(brands: Sequence[str], describer: Describer) -> Floats:
    rows = describer.describe_text(prompt.format(name) for name in brands for prompt in _PROMPTS)
    assert rows is not None
    return unit(split(rows)[0].reshape(len(brands), len(_PROMPTS), -1).mean(axis=1))
