"""Evidence from the text that the OCR read in a region."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from logocli import TEXT, Brand, Describer, Features, Floats, Labels, Regions, State, brand_key
from logocli_deep.record import isin_brands
from logocli_deep.scoring.evidence.base import NamedEvidence
from logocli_deep.scoring.region_columns import texts_of
from logocli_deep.scoring.table import Cue
from logocli_deep.text import ocr
from logocli_deep.text.matching import Matcher

_MIN_SIMILARITY = 0.5
_MIN_SURPRISAL, _MAX_SURPRISAL = 9.0, 24.0  # In nats.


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

    def cue(self, regions: Regions, features: Features) -> Cue:
        matches = self._matcher.match(texts_of(features, len(regions)).tolist())
        is_near = (matches.similarity >= _MIN_SIMILARITY) | (matches.distinctive >= _MIN_SURPRISAL)
        strength = is_near * (matches.similarity + matches.distinctive / 100)
        # Sorted by brand and then by strength, each brand's last name is its best.
        order = np.argsort(self._brand_numbers * 100 + strength, axis=1)
        best = order[:, np.cumsum(np.bincount(self._brand_numbers)) - 1]
        columns = matches._asdict() | {
            "exact": matches.similarity > 0.999,
            "nearly_exact": np.clip(4 * matches.similarity - 2.8, 0, 1),
            "surprisal": np.minimum(matches.surprisal, _MAX_SURPRISAL) * matches.similarity,
            "distinctive": np.minimum(matches.distinctive, _MAX_SURPRISAL),
        }
        columns = {name: np.take_along_axis(is_near * x, best, 1) for name, x in columns.items()}
        return Cue(self.brands[best[0]], np.take_along_axis(strength, best, 1), columns)

    @cached_property
    def _matcher(self) -> Matcher:
        frequencies = dict(zip(self.words.tolist(), self.frequencies.tolist(), strict=True))
        return Matcher(self.spellings.tolist(), frequencies)

    @cached_property
    def _brand_numbers(self) -> np.ndarray:
        keys = np.array([brand_key(brand) for brand in self.brands], np.str_)
        return np.unique(keys, return_inverse=True)[1]
