"""Evidence from the text that the OCR read in a region."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from logocli import TEXT, Brand, Describer, Floats, Labels, State, brand_key
from logocli_deep.record import isin_brands
from logocli_deep.scoring.claims import Claims
from logocli_deep.scoring.clues import Clues, weigh
from logocli_deep.scoring.evidence.base import NamedEvidence
from logocli_deep.scoring.evidence.by_name import picked
from logocli_deep.scoring.observations import Observations, Readings
from logocli_deep.text import ocr
from logocli_deep.text.matching import Matcher

LEAST_SIMILARITY = 0.7


@dataclass(frozen=True)
class Spellings(NamedEvidence):
    """The names to look for in text.

    Attributes:
        words: Everyday English words; `frequencies` has the log of each one's share of text.
    """

    key = "text"
    per_row = ("spellings",)

    words: Labels
    frequencies: Floats

    @classmethod
    def initial(cls, bundled: State, describer: Describer) -> Self | None:
        usual = cls.restored(bundled, cls.key)
        reads_text = any(TEXT in feature.block_names for feature in describer.features)
        return usual.focusing([]) if usual and reads_text else None

    def adding(self, brands: Sequence[Brand], describer: Describer) -> Self:
        owners, spellings = self.lacking(brands)
        grown = replace(
            self,
            brands=np.concatenate([self.brands, owners]),
            spellings=np.concatenate([self.spellings, spellings]),
        )
        return grown.keeping(~grown.ignored(brands))

    def focusing(self, names: Sequence[str]) -> Self:
        return self.keeping(isin_brands(self.brands, names))

    def unreadable(self) -> list[str]:
        """Return the names in a script that the OCR does not know."""
        return [n for n in self.spellings.tolist() if not n.isascii() and not ocr.can_read(n)]

    @cached_property
    def claimants(self) -> Labels:
        return self.brands[np.unique(self._brand_numbers, return_index=True)[1]]

    def readings(self, texts: Iterable[str]) -> Readings:
        """Return how well each text spells each brand, by whichever of its names fits best."""
        found = self._matcher.match(list(texts))
        # Sorted by brand and then by fit, each brand's last row is its best.
        merit = found.similarity + found.surprisal / 100
        order = np.argsort(self._brand_numbers * 100 + merit, axis=1)
        best = order[:, np.cumsum(np.bincount(self._brand_numbers)) - 1]
        own = (np.take_along_axis(table, best, axis=1) for table in found)
        return Readings(self.claimants, type(found)(*own))

    def clues(self, seen: Observations) -> Clues:
        assert seen.readings
        found = seen.readings.matches
        return {
            "similarity": found.similarity,
            "most": np.clip(5 * found.similarity - 3.5, 0, 1),
            "exact": found.similarity > 0.999,
            "surprisal": np.minimum(found.surprisal, 16) / 4,
            "explained": found.explained,
            "other_word": found.other_word,
            "name_share": seen.shares_of(self.claimants, -10) / 4,
            "picked": picked(len(self.claimants)),
        }

    def claims(self, seen: Observations) -> Claims:
        clues = self.clues(seen)
        is_near = np.asarray(clues["similarity"]) >= LEAST_SIMILARITY
        return Claims(self.claimants, weigh(clues, self.weights)).where(is_near)

    @cached_property
    def _matcher(self) -> Matcher:
        frequencies = dict(zip(self.words.tolist(), self.frequencies.tolist(), strict=True))
        return Matcher(self.spellings.tolist(), frequencies)

    @cached_property
    def _brand_numbers(self) -> np.ndarray:
        keys = np.array([brand_key(brand) for brand in self.brands], np.str_)
        return np.unique(keys, return_inverse=True)[1]
