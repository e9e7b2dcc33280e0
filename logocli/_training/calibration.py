"""Setting scores and the threshold from photos that the classifier has not seen."""

from collections.abc import Sequence

import numpy as np

from logocli._base import UNKNOWN, Array, Regions, fit_logistic
from logocli._metrics.comparison import match
from logocli._pipeline.model import Calibration

_IOU = 0.5
_LEAST_HITS = 3
_CONSIDERED = 20
_L2_STRENGTH = 4.0  # A slope or intercept is expected to be off by about 0.5.


def calibrate(
    outcomes: Sequence[tuple[Regions, Regions]],
    precision: float | None = None,
    log_odds: bool = False,
) -> tuple[Calibration, float] | None:
    """Return the curve and the threshold that suit held-back photos, or None if too few hit.

    Args:
        outcomes: Each photo's true boxes, and what `Model.rank` made of it.
        precision: Take the lowest threshold from 0.5 up that reaches this, not that of best F1.
        log_odds: The scores are log-odds already. Without `precision`, the threshold is 0.5.
    """
    named = [(truth, found[found.labels != UNKNOWN][:_CONSIDERED]) for truth, found in outcomes]
    hits = np.concatenate([[], *(match(truth, found, _IOU) >= 0 for truth, found in named)])
    if hits.sum() < _LEAST_HITS:
        return None
    scores = np.concatenate([found.scores for _, found in named], dtype=float)
    curve = (_correct_log_odds if log_odds else _fit_curve)(scores, hits > 0)
    if log_odds and precision is None:
        return curve, 0.5
    logos = sum(len(truth) for truth, _ in named)
    threshold = float(curve.chances(_best_cut(scores, hits, logos, precision)))
    # Many easy hits can pay for boxes that are likelier wrong than right.
    return curve, threshold if precision is None else max(threshold, 0.5)


def _fit_curve(scores: Array, hits: Array) -> Calibration:
    """Platt's method: softened targets keep the curve finite when hits and misses never mix."""
    targets = np.where(hits, 1 - 1 / (hits.sum() + 2), 1 / ((~hits).sum() + 2))
    centre, spread = scores.mean(), scores.std() or 1.0
    slope, intercept = _fit_line((scores - centre) / spread, targets, 0)
    return Calibration(float(slope / spread), float(intercept - slope * centre / spread))


def _correct_log_odds(scores: Array, hits: Array) -> Calibration:
    """Leave the scores as they are unless the outcomes contradict them.

    A few clean photos put only clear hits and clear misses on the scale. A free curve would cross
    0.5 anywhere between them, which is where other brands' logos lie.
    """
    return Calibration(*_fit_line(scores, hits, _L2_STRENGTH).tolist())


def _fit_line(scores: Array, targets: Array, l2_strength: float) -> Array:
    """Return the slope and the intercept. A positive slope keeps the classifier's order."""
    rows = np.column_stack([scores, np.ones(len(scores))])
    bounds = [(0.05, None), (None, None)]
    return fit_logistic(rows, targets, np.array([1, 0]), l2_strength, bounds=bounds)


def _best_cut(scores: Array, hits: Array, logos: int, precision: float | None) -> Array:
    order = np.argsort(-scores, kind="stable")
    falling, right, taken = scores[order], np.cumsum(hits[order]), np.arange(1, len(order) + 1)
    if precision is None:
        last = np.argmax(right / (taken + logos))
    else:
        precisions = right / taken
        last = np.flatnonzero((precisions >= min(precision, precisions.max())) & (hits[order] > 0))[
            -1
        ]
    # Halfway to the next score leaves room on both sides.
    following = falling[last + 1] if last + 1 < len(falling) else falling[last] - 2 * scores.std()
    return (falling[last] + following) / 2
