"""Evidence from brands' names, which SigLIP places in the same space as pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from logocli import Array, Brand, Describer, Floats, Labels, State, unit
from logocli_deep.backbones.embedding import EMBEDDING, embedding_space
from logocli_deep.backbones.weights import DIGESTS, SIGLIP
from logocli_deep.record import isin_brands
from logocli_deep.scoring.claims import Claims, joined
from logocli_deep.scoring.clues import Clues, Weights
from logocli_deep.scoring.evidence.base import NamedEvidence
from logocli_deep.scoring.observations import Observations
from logocli_deep.text.words import spelt_out

_PROMPTS = ("{} logo", "a blurry close-up photo of the {} logo on a product")
# The answers that mean "none of these": a logo of some other brand, or no logo at all.
_OTHER_LOGOS = ("a logo", "a company's emblem", "a brand name", "a label on a product")
_NOT_LOGOS = (
    *("a blurry photo", "a texture", "a pattern", "fabric", "printed text", "a number"),
    *("a road sign", "a person", "a face", "an animal", "a plant", "a building", "a window"),
    *("a car", "a wheel", "a shoe", "clothes", "a bottle", "a glass", "food", "a light", "the sky"),
    *("Chinese characters", "a website address", "the name of a city", "a sports pictogram"),
)
_LOGIT_SCALE = 100
_ALIKE = 13  # A match closer than this is no likelier to be right.
_FEW, _MANY = 32, 500
_SYNONYM = 0.92  # No two bundled names are this close.


@dataclass(frozen=True)
class Names(NamedEvidence):
    """Names and their vectors. Those not `wanted` are distractors, which only take votes away.

    Attributes:
        generic: The vectors of the answers that name no brand.
    """

    key = "names"
    per_row = ("spellings", "vectors", "wanted")

    vectors: Floats
    wanted: Array
    generic: Floats

    @classmethod
    def initial(cls, bundled: State, describer: Describer) -> Self | None:
        names = cls.restored(bundled, cls.key)
        assert names
        if embedding_space(describer.features) == DIGESTS[SIGLIP]:
            return names.focusing([])
        return cls.of_distractors(names.brands, names.weights, describer)

    @classmethod
    def of_distractors(cls, brands: Labels, weights: Weights, describer: Describer) -> Self | None:
        """Return None if the describer cannot place text."""
        generic = describer.describe_text(_OTHER_LOGOS + _NOT_LOGOS)
        if generic is None:
            return None
        vectors, wanted = _place(brands.tolist(), describer), np.zeros(len(brands), bool)
        return cls(brands, weights, brands, vectors, wanted, generic[EMBEDDING])

    def adding(self, brands: Sequence[Brand], describer: Describer) -> Self:
        owners, spellings = self.lacking(brands)
        vectors = [_place(spellings.tolist(), describer)] if len(spellings) else []
        grown = replace(
            self,
            brands=np.concatenate([self.brands, owners]),
            spellings=np.concatenate([self.spellings, spellings]),
            vectors=np.vstack([self.vectors, *vectors]),
            wanted=np.r_[self.wanted, np.zeros(len(owners), bool)],
        )
        wanted = grown.wanted | isin_brands(grown.brands, [brand.name for brand in brands])
        return replace(grown, wanted=wanted & ~grown.ignored(brands))

    def removing(self, names: Sequence[str]) -> Self:
        # The name stays as a distractor, so that its logos are not given to the nearest other.
        return replace(self, wanted=self.wanted & ~isin_brands(self.brands, names))

    def focusing(self, names: Sequence[str]) -> Self:
        return replace(self, wanted=self.wanted & isin_brands(self.brands, names))

    @cached_property
    def claimants(self) -> Labels:
        return self._logits(self.vectors[:0]).brands

    def clues(self, seen: Observations) -> Clues:
        share, logits = seen.name_shares.odds, self._logits(seen.embeddings).odds
        matches = seen.matches(seen.name_shares.brands)
        is_whole = (seen.context["confidence"] ** 4 * (1 - seen.context["cut"]))[:, None]
        return {
            "share": np.maximum(share, -12),
            # A share near 1 still has degrees: how little is left for all other answers.
            "sureness": -np.log(1.001 - np.exp(share)),
            "likeness": np.minimum(logits - _ALIKE, 0),
            "picked": picked(share.shape[1]),
            # A crop takes in its surroundings, and so a word beside a logo shares in its likeness.
            "spells_another": seen.spells_another(seen.name_shares.brands),
            "part_of_name": matches.explained * (matches.similarity < 0.7) * is_whole,
        }

    def shares(self, embeddings: Floats) -> Claims:
        """Return the log of each wanted brand's share of a vote among all the answers."""
        brands, own = self._logits(embeddings)
        logits = np.hstack([own, _LOGIT_SCALE * embeddings @ self._other_answers.T])
        return Claims(brands, own - scipy.special.logsumexp(logits, axis=1, keepdims=True))

    def logo_likeness(self, embeddings: Floats) -> Floats:
        logits = np.split(_LOGIT_SCALE * embeddings @ self.generic.T, [len(_OTHER_LOGOS)], axis=1)
        logos, others = (scipy.special.logsumexp(part, axis=1) for part in logits)
        return 4 * np.tanh((logos - others) / 4)

    def _logits(self, embeddings: Floats) -> Claims:
        """A brand gets the logit of whichever of its names fits best."""
        logits = _LOGIT_SCALE * embeddings @ self.vectors[self.wanted].T
        return joined([Claims(self.brands[self.wanted], logits)], len(embeddings), np.maximum)

    @cached_property
    def _other_answers(self) -> Floats:
        wanted, distractors = self.vectors[self.wanted], self.vectors[~self.wanted]
        # "Mercedes-Benz" is no distractor for "Mercedes".
        differs = (distractors @ wanted.T).max(axis=1, initial=0) < _SYNONYM
        return np.vstack([distractors[differs], self.generic])


def picked(count: int) -> float:
    """A brand picked out by the user is likelier to be there than one of hundreds."""
    return float(np.log(_MANY / np.clip(count, _FEW, _MANY)))


def _place(names: Sequence[str], describer: Describer) -> Floats:
    rows = describer.describe_text(
        prompt.format(spelt_out(name)) for name in names for prompt in _PROMPTS
    )
    return unit(rows[EMBEDDING].reshape(len(names), len(_PROMPTS), -1).mean(axis=1))
