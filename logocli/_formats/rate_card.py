"""A rate card: what counts, and how much each moment of a brand weighs."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from logocli._base import Array, UsageError, first_fault
from logocli._formats.config import read_toml

_Exponent = Annotated[float, Field(ge=0, le=10)]
_Factor = Annotated[float, Field(ge=0, le=1000)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Weights(_Table):
    """The exponent of each factor of a moment's weight. With 0, a factor is left out.

    Attributes:
        full_size: A brand that covers this share of the picture has a size factor of 1.
        alone: No exponent: a moment without any other brand weighs this many times as much.
    """

    size: _Exponent = 1
    centrality: _Exponent = 1
    clarity: _Exponent = 0
    in_view: _Exponent = 0
    clutter: _Exponent = 0
    alone: _Factor = 1
    full_size: float = Field(default=0.1, gt=0, le=1)


class Least(_Table):
    """A logo that covers less of the picture does not count in video, nor a shorter appearance."""

    size: float = Field(default=0, ge=0, le=1)
    seconds: float = Field(default=0, ge=0, le=1e6)


class RateCard(_Table):
    """`assets` has a factor for each asset by name. Any other has 1."""

    weights: Weights = Weights()
    least: Least = Least()
    assets: dict[str, _Factor] = Field(default_factory=dict)

    def prominence(self, shares: Array, centralities: Array) -> Array:
        """Return the factor, from 0 to 1, for a brand's size and place in each of some pictures."""
        sizes = np.minimum(1, np.sqrt(shares / self.weights.full_size))
        return sizes**self.weights.size * ((1 + centralities) / 2) ** self.weights.centrality


def read_rate_card(path: Path) -> RateCard:
    try:
        return RateCard.model_validate(read_toml(path))
    except ValidationError as error:
        raise UsageError(
            f"{path} is not a rate card ({first_fault(error)}). It may have the tables [weights], "
            f"with {', '.join(Weights.model_fields)}; [least], with size and seconds; and [assets]."
        ) from None
