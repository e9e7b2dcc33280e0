"""Whether a box frames its logo. A name or a mark is recognised in loose and partial boxes too."""

from dataclasses import dataclass

from logocli import Array, Floats
from logocli_deep.record import Record
from logocli_deep.vectors import both, log_odds, stacked


@dataclass(frozen=True)
class Framing(Record):
    """`weights` turn `clues` into the log-odds that a box on a logo is that logo's box."""

    weights: Floats

    @staticmethod
    def clues(scores: Floats) -> Floats:
        return stacked(log_odds(scores))

    def framed(self, recognised: Array, scores: Floats) -> Floats:
        """Turn (regions, brands) log-odds of the brand into those of both brand and box."""
        return both(recognised, (self.clues(scores) @ self.weights)[:, None])
