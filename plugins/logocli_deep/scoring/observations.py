"""What is known of a photo's regions before any brand is weighed."""

from dataclasses import dataclass

import numpy as np

from logocli import Array, Floats, Labels, Regions
from logocli_deep.scoring.claims import Claims
from logocli_deep.scoring.clues import Clues, logit


@dataclass(frozen=True)
class Observations:
    """One row for each region.

    Attributes:
        predicted_ious: How well each box is thought to fit its logo; 1 if nothing was trained.
        name_shares: The log of each wanted name's share of a vote among all names.
        logo_likeness: How much better "a logo" describes the crop than other things do.
    """

    regions: Regions
    embeddings: Floats
    predicted_ious: Floats
    name_shares: Claims
    logo_likeness: Floats

    def shares_of(self, brands: Labels, least: float) -> Array:
        """Return (regions, brands) of `name_shares`, from `least` up."""
        return np.maximum(self.name_shares.of(brands), least)

    def logo_clues(self) -> Clues:
        """Return the clues to whether each region is a logo, of whatever brand."""
        return {"objectness": logit(self.regions.scores), "logo_likeness": self.logo_likeness}
