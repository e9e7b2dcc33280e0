"""Evidence from the pixels of a crop, where the `templates` proposer finds them again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from logocli import Brand, Describer, State
from logocli_deep.adaptation.templates import is_photographed
from logocli_deep.record import isin_brands
from logocli_deep.scoring.claims import Claims
from logocli_deep.scoring.clues import BIAS, Clues
from logocli_deep.scoring.evidence.base import Evidence
from logocli_deep.scoring.observations import Observations

_WEIGHTS = {"match": 9.0, BIAS: -4.5}  # An even chance at a correlation of 0.825.


@dataclass(frozen=True)
class Crops(Evidence):
    """The brands that have a crop."""

    key = "crops"
    per_row = ()
    judges_logos = True

    @classmethod
    def initial(cls, bundled: State, describer: Describer) -> Self:
        return cls(np.array([], np.str_), {name: np.array(own) for name, own in _WEIGHTS.items()})

    def adding(self, brands: Sequence[Brand], describer: Describer) -> Self:
        names = [brand.name for brand in brands if any(map(is_photographed, brand.artwork))]
        return replace(
            self, brands=np.array([*self.brands[~isin_brands(self.brands, names)], *names], np.str_)
        )

    def clues(self, seen: Observations) -> Clues:
        return {"match": seen.matched(self.brands)}

    def claims(self, seen: Observations) -> Claims:
        return super().claims(seen).where(seen.matched(self.brands) > 0)
