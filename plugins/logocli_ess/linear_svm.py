"""The `linear-svm` classifier."""

import numpy as np

from logocli import (
    BACKGROUND,
    Classifier,
    Floats,
    Options,
    Regions,
    Samples,
    State,
    box_sides,
    option,
)

_LOGO_COST = 2.0
_RIDGE = 3.0
_MAX_BOX_ROWS = 3000
_MAX_BOX_DELTA = 0.25


class LinearSvmOptions(Options):
    cost: float = option(1.0, "The SVM's C, for rows scaled to unit length on average.", gt=0)
    proposer_share: float = option(
        0.0,
        "How much of a brand's score is the proposer's own, where it names brands; 1 for all.",
        ge=0,
        le=1,
    )
    refine: bool = option(True, "Move each box's edges by a linear fit to the true boxes.")


class LinearSvm(Classifier):
    """A linear support vector machine for each brand, against all the rest."""

    name = "linear-svm"
    options_type = LinearSvmOptions
    options: LinearSvmOptions

    def __init__(self, options: LinearSvmOptions | None = None) -> None:
        super().__init__(options)
        self._state: State = {}

    def fit(self, samples: Samples) -> None:
        from logocli_ess.svm import fit_svms

        rows = samples.features
        brands = np.array(samples.brands)
        signs = np.where(samples.labels[:, None] == brands, 1, -1)
        # Scaling the cost and the bias stands in for scaling the rows, and spares a copy of them.
        mean_square_norm = float(np.einsum("ij,ij->i", rows, rows).mean()) or 1.0
        costs = np.where(signs > 0, _LOGO_COST, 1) * self.options.cost / mean_square_norm
        weights = fit_svms(
            rows, signs, costs, np.full(len(rows), mean_square_norm**0.5), samples.seed
        )
        weights[:, -1] *= mean_square_norm**0.5
        self._state = {"brands": brands, "weights": weights}
        if self.options.refine:
            self._state["moves"] = _fit_box_regression(samples, mean_square_norm)

    def state(self) -> State:
        return self._state

    def restore(self, state: State) -> None:
        self._state = state

    def classify(self, features: Floats, regions: Regions) -> Regions:
        brands, weights = self._state["brands"], self._state["weights"]
        scores = features @ weights[:, :-1].T + weights[:, -1]
        hinted = regions.labels[:, None] == brands
        if self.options.proposer_share and hinted.any():
            share = self.options.proposer_share
            proposer_scores = np.arcsinh(regions.scores)[:, None]
            # Brands that the proposer did not name for this box score -1 at most.
            hints = np.where(hinted, proposer_scores, np.minimum(proposer_scores - 0.1, -1))
            scores = (1 - share) * scores + share * hints
        if self.options.refine:
            deltas = np.clip(features @ self._state["moves"], -_MAX_BOX_DELTA, _MAX_BOX_DELTA)
            regions = Regions(regions.boxes + deltas * box_sides(regions.boxes))
        return regions.named(scores, brands.tolist())


def _fit_box_regression(samples: Samples, mean_square_norm: float) -> Floats:
    """Ridge regression: return (D, 4) weights from features to edge offsets, in box sides."""
    from scipy.linalg import solve

    logos = np.flatnonzero(samples.labels != BACKGROUND)
    chosen = np.random.default_rng(samples.seed).permutation(logos)[:_MAX_BOX_ROWS]
    rows, boxes = samples.features[chosen], samples.regions.boxes[chosen]
    errors = (samples.targets[chosen] - boxes) / box_sides(boxes)
    gram = rows @ rows.T / mean_square_norm + _RIDGE * np.eye(len(rows), dtype=np.float32)
    return (rows.T @ solve(gram, errors, assume_a="pos") / mean_square_norm).astype(np.float32)
