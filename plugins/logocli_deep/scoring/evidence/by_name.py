"""Evidence from brands' names, which SigLIP places in the same space as pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from logocli import Array, Brand, Describer, Features, Floats, Labels, Regions, State, unit
from logocli_deep.backbones.embedding import EMBEDDING, embedding_space
from logocli_deep.backbones.weights import DIGESTS, SIGLIP
from logocli_deep.record import isin_brands
from logocli_deep.scoring.evidence.base import NamedEvidence
from logocli_deep.scoring.table import Cue
from logocli_deep.text.words import spelt_out

_PROMPTS = ("{} logo", "a blurry close-up photo of the {} logo on a product")
# The answers that mean "none of these": a logo of some other brand, or no logo at all.
_OTHER_LOGOS = ("a logo", "a company's emblem", "a brand name", "a label on a product")
_NOT_LOGOS = (
    *("a blurry photo", "a texture", "a pattern", "fabric", "printed text", "a number"),
    *("a road sign", "a person", "a face", "an animal", "a plant", "a building", "a window"),
    *("a car", "a wheel", "a shoe", "clothes", "a bottle", "a glass", "food", "a light", "the sky"),
    *("Chinese characters", "a website address", "the name of a city", "a sports pictogram"),
    *("the crest of a football club", "a scoreboard"),
)
_LOGIT_SCALE = 100
_MIN_LOG_SHARE = -10.0
_MAX_LEAD, _RIVAL_RANK = 8.0, 20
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
        return cls.of_distractors(names.brands, describer)

    @classmethod
    def of_distractors(cls, brands: Labels, describer: Describer) -> Self | None:
        """Return None if the describer cannot place text."""
        generic = describer.describe_text(_OTHER_LOGOS + _NOT_LOGOS)
        if generic is None:
            return None
        vectors, wanted = _place(brands.tolist(), describer), np.zeros(len(brands), bool)
        return cls(brands, brands, vectors, wanted, generic[EMBEDDING])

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

    @property
    def classes(self) -> Labels:
        return self.brands[self.wanted]

    def cue(self, regions: Regions, features: Features) -> Cue:
        scaled = _LOGIT_SCALE * features[EMBEDDING]
        logits, others = scaled @ self.vectors[self.wanted].T, scaled @ self._other_answers.T
        # A brand votes once, with whichever of its names fits best.
        brands, numbers = np.unique(self.classes, return_inverse=True)
        best = np.full((len(brands), len(regions)), -np.inf, np.float32)
        np.maximum.at(best, numbers, logits.T)
        total = _logsumexp(np.hstack([best.T, others]))[:, None]
        log_shares = best.T - total
        # A little-known name loses to a few distractors, but may still lead all the listed ones.
        rivals = np.column_stack([best.T, np.sort(others, axis=1)[:, -_RIVAL_RANK:][:, 0]])
        runner_up = np.sort(rivals, axis=1)[:, -2:-1]
        columns = {
            "has_name": np.ones(1),
            "name_share": np.maximum(log_shares - _MIN_LOG_SHARE, 0),
            # A share near 1 still has degrees: how little is left for all other answers.
            "name_margin": -np.log(1.001 - np.exp(log_shares)),
            "name_logit": np.maximum(best.T, 0),
            "name_lead": np.clip(best.T - runner_up, 0, _MAX_LEAD),
        }
        generic = np.split(others[:, -len(self.generic) :], [len(_OTHER_LOGOS)], axis=1)
        logo, clutter = map(_logsumexp, generic)
        by_region = {"logo_likeness": 4 * np.tanh((logo - clutter) / 4)}
        return Cue(brands, columns["name_share"], columns, by_region)

    @cached_property
    def _other_answers(self) -> Floats:
        wanted, distractors = self.vectors[self.wanted], self.vectors[~self.wanted]
        # "Mercedes-Benz" is no distractor for "Mercedes".
        differs = (distractors @ wanted.T).max(axis=1, initial=0) < _SYNONYM
        return np.vstack([distractors[differs], self.generic])


def _logsumexp(rows: Array) -> Array:
    """SciPy's takes ten times as long on tables this small."""
    highest = rows.max(axis=1)
    return highest + np.log(np.exp(rows - highest[:, None]).sum(axis=1))


def _place(names: Sequence[str], describer: Describer) -> Floats:
    rows = describer.describe_text(
        prompt.format(spelt_out(name)) for name in names for prompt in _PROMPTS
    )
    return unit(rows[EMBEDDING].reshape(len(names), len(_PROMPTS), -1).mean(axis=1))
