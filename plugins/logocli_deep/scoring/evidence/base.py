"""What every kind of evidence does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from logocli import Array, Brand, Describer, Features, Labels, Regions, State, brand_key
from logocli_deep.record import Record, isin_brands
from logocli_deep.scoring.table import Cue


@dataclass(frozen=True)
class Evidence(Record, ABC):
    """A table of what is known of brands, of which one may have several rows.

    Attributes:
        brands: The brand of each row.
    """

    key: ClassVar[str]
    """Its name in the classifier's state."""
    per_row: ClassVar[tuple[str, ...]]
    """The fields, beside `brands`, that have one entry for each row."""

    brands: Labels

    @classmethod
    def initial(cls, bundled: State, describer: Describer) -> Self | None:
        """Return what a new model starts with, or None if these features cannot give this kind."""
        return None

    @abstractmethod
    def cue(self, regions: Regions, features: Features) -> Cue:
        """Return its columns for one picture's regions."""

    @property
    def classes(self) -> Labels:
        """The brands that it looks for."""
        return self.brands

    def adding(self, brands: Sequence[Brand], describer: Describer) -> Self:
        """Return it with whatever these brands offer of this kind."""
        return self

    def removing(self, names: Sequence[str]) -> Self:
        return self.keeping(~isin_brands(self.brands, names))

    def focusing(self, names: Sequence[str]) -> Self:
        """Return it as it is when only these brands are reported."""
        return self

    def keeping(self, kept: Array) -> Self:
        rows: dict[str, Any] = {name: getattr(self, name)[kept] for name in self.per_row}
        return replace(self, brands=self.brands[kept], **rows)


@dataclass(frozen=True)
class NamedEvidence(Evidence):
    """Evidence that knows a brand by nothing but its names, with a row for each of them.

    Attributes:
        spellings: The name in each row: the brand's own, or another of its names.
    """

    spellings: Labels

    def lacking(self, brands: Sequence[Brand]) -> tuple[Labels, Labels]:
        """Return the names of these brands that no row has yet, each beside its brand."""
        known = set(zip(map(brand_key, self.brands), map(brand_key, self.spellings), strict=True))
        new = {
            (brand_key(brand.name), brand_key(name)): (brand.name, name)
            for brand in brands
            for name in (brand.name,) * brand.use_name + tuple(brand.other_names)
        }
        pairs = np.array([pair for key, pair in new.items() if key not in known], np.str_)
        owners, names = pairs.reshape(-1, 2).T
        return owners, names

    def ignored(self, brands: Sequence[Brand]) -> Array:
        """Return the rows that hold the own name of a brand for which it is only a label."""
        labels = [brand.name for brand in brands if not brand.use_name]
        return isin_brands(self.brands, labels) & isin_brands(self.spellings, labels)
