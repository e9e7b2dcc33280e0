"""The fitted models that score a table's rows, choose each logo's box, and rescore it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from logocli import Array, Labels, State
from logocli_deep.record import isin_brands
from logocli_deep.scoring.boosting import BoostedModel
from logocli_deep.scoring.evidence.by_example import Examples
from logocli_deep.scoring.selection import Selection, select
from logocli_deep.scoring.table import Table

MATCHER, LOCALISER, SCORER = NAMES = "matcher", "localiser", "scorer"


@dataclass(frozen=True)
class Scorer:
    """The `models`, by name.

    The matcher's logit is that a logo of a row's brand is at its place. The localiser's is that the
    row's box then frames that logo, at an IoU of about 0.5.
    The scorer's is that the box which was kept at a place is a right detection.
    """

    models: Mapping[str, BoostedModel]

    @classmethod
    def restored(cls, state: State) -> Self | None:
        models = {name: BoostedModel.restored(state, name) for name in NAMES}
        present = {name: model for name, model in models.items() if model}
        return cls(present) if present else None

    def state(self) -> State:
        states = (model.state(name) for name, model in self.models.items())
        return {key: array for state in states for key, array in state.items()}

    def select(self, table: Table, trainings: Sequence[Examples] = ()) -> Selection:
        rows = table.columns, table.pairs.labels, trainings
        return select(table, self._logits(MATCHER, *rows), self._logits(LOCALISER, *rows))

    def score(self, selection: Selection, trainings: Sequence[Examples] = ()) -> Array:
        return self._logits(SCORER, selection.columns, selection.logos.labels, trainings)

    def terms(self, name: str, columns: Mapping[str, Array], count: int) -> Array:
        """Return one model's `BoostedModel.terms` for `count` rows. Missing columns are 0."""
        return self.models[name].terms(defaultdict(lambda: np.zeros(count), columns))

    def _logits(
        self, name: str, columns: Mapping[str, Array], labels: Labels, trainings: Sequence[Examples]
    ) -> Array:
        """The last training that has a row's brand gives the weights for that row."""
        terms = self.terms(name, columns, len(labels))
        logits = terms @ self.models[name].weights
        for examples in (examples for examples in trainings if name in examples.refitted):
            is_trained = isin_brands(labels, examples.brands)
            logits = np.where(is_trained, terms @ examples.refitted[name], logits)
        return logits
