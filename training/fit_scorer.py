"""Fitting the matcher, the localiser and the scorer on the questions."""

from collections.abc import Mapping, Sequence

import numpy as np
import scipy
from sklearn.tree import DecisionTreeRegressor

from logocli import (
    UNKNOWN,
    Array,
    Regions,
    at_one_place,
    box_intersections,
    box_sides,
    fit_logistic,
)
from logocli_deep.record import isin_brands
from logocli_deep.scoring.boosting import BoostedModel
from logocli_deep.scoring.learning.targets import localiser_targets, matcher_targets, scorer_targets
from logocli_deep.scoring.scorer import LOCALISER, MATCHER, SCORER, Scorer
from questions import Question

_TREES, _DEPTH, _LEARNING_RATE = 180, 3, 0.07
_ROWS_A_TREE, _MIN_LEAF_SHARE = 12_000, 0.012
_L2_STRENGTH = 8.0
# Labellers miss many small marks, so a brand that is found off its boxes may well be there.
_OFF_THE_BOXES = 0.2
_UNKNOWN_OFF_THE_BOXES = 0.3  # A further factor: other brands have no boxes at all.
_PART_GAP = 0.5  # As a share of a box's shorter side.
_WEAK_RIVAL = 0.8
_KIND_WEIGHTS = {"board": 2.0, "page": 4.0, "overlay": 2.5, "sign": 0.5}

# Left free, columns that go together get large effects of opposite signs, which fit these
# pictures only. A column has its sign with any of the prefixes that compare it with other rows.
_FOR = {
    *("objectness", "logo_likeness", "class_prior", "name_share", "name_margin", "name_logit"),
    "name_lead",
    *("similarity", "exact", "nearly_exact", "surprisal", "distinctive", "starts", "explained"),
    *("artwork", "regression", "prototype", "predicted_iou", "adapted", "match", "agreement"),
    *("matcher", "localiser", "elsewhere", "twin", "crowding", "weaker_name_share"),
}
_AGAINST = {
    *("everyday", "spells_another", "cut", "beside", "lower_case", "paragraph", "scores", "prose"),
    *("score_bar", "caption", "corner", "repeats", "other_brand", "odd_shape", "smaller", "larger"),
    *("rival", "behind_rival", "beside_better", "fragment"),
}
# Most slanted logos here are drawn, so these would stand for "easy".
_TELLS_DRAWINGS = {"is_turned", "place_is_turned"}
_OF_THE_BOX = "less_", "smaller", "larger", "agreement", "is_symbol", "is_text", "fill"

Rows = tuple[Mapping[str, Array], Array, Array]
"""Columns by name, targets and sample weights."""


def fit_scorer(questions: Sequence[Question]) -> Scorer:
    matched, framed = [], []
    for question in questions:
        pairs, columns, logos = question.table.pairs, question.table.columns, question.logos
        # Whether a logo is listed has no bearing on its box.
        any_logo = Regions(logos.boxes, labels=[UNKNOWN] * len(logos), data=logos.data)
        truth = Regions.merge([logos, any_logo])
        is_placed, weights = matcher_targets(pairs, truth), _weights(question, pairs, columns)
        matched.append((columns, is_placed, weights))
        framed.append((columns, localiser_targets(pairs, truth), weights * is_placed))
    models = {MATCHER: fit_boosted(matched), LOCALISER: fit_boosted(framed)}
    rows = []
    for question in questions:
        kept = Scorer(models).select(question.table)
        targets = scorer_targets(kept.logos, question.logos)
        # Doubt about which box to keep must not hide the logo.
        columns = {name: x for name, x in kept.columns.items() if not name.startswith(_OF_THE_BOX)}
        rows.append((columns, targets, _weights(question, kept.logos, kept.columns)))
    return Scorer(models | {SCORER: fit_boosted(rows)})


def _weights(question: Question, pairs: Regions, columns: Mapping[str, Array]) -> Array:
    """Return how far each row's target can be trusted, and how much its picture counts."""
    kind, truth = question.view.kind, question.view.truth
    is_unknown = pairs.labels == UNKNOWN
    is_apart = ~at_one_place(pairs.boxes, truth.logos.boxes).any(axis=1)
    may_be_there = is_unknown | isin_brands(
        pairs.labels, [*truth.logos.labels, *truth.ignored.labels]
    )
    is_spelt = columns.get("similarity", np.zeros(len(pairs))) > 0.8
    is_ignored = at_one_place(pairs.boxes, truth.ignored.boxes).any(axis=1)
    weights = np.where(is_ignored & may_be_there, 0.0, 1.0)
    if kind in ("photo", "frame"):
        is_graphic = box_intersections(pairs.boxes, truth.graphics.boxes).any(axis=1)
        # Other brands are unlabelled too, and a name that is spelt out may be one.
        trust = np.where(may_be_there, _OFF_THE_BOXES * ~is_spelt, np.where(is_spelt, 0.1, 1))
        trust *= np.where(is_unknown, _UNKNOWN_OFF_THE_BOXES, 1)
        if kind == "frame":
            trust *= ~(may_be_there & ~is_unknown) | (question.view.examples is not None)
        # What touches its brand's label is a part of that logo, and no logo of its own.
        margins = _PART_GAP * box_sides(pairs.boxes).min(axis=1, keepdims=True) * [-1, -1, 1, 1]
        touches = box_intersections(pairs.boxes + margins, truth.logos.boxes).any(axis=1)
        trust = np.where(touches & may_be_there & ~is_unknown & (kind == "photo"), 1, trust)
        weights = np.where(is_apart & ~is_graphic, weights * trust, weights)
        weights = np.where(is_apart, weights, 1)
    if "rival" in columns:  # A logo that no listed name fits is rightly unknown.
        weights *= ~(is_unknown & (columns["rival"] < _WEAK_RIVAL) & _is_listed(pairs, question))
    if kind == "sign":
        weights *= ~is_unknown
    weights *= _KIND_WEIGHTS.get(kind, 1)
    # A wall of boards should not drown the one logo of a photo.
    crowding = min(1, 12 / len(question.view.extraction.regions)) ** 0.5
    return weights * np.where(is_unknown, 0.3, 1) * crowding * question.weight


def _is_listed(pairs: Regions, question: Question) -> Array:
    listed = question.logos[question.logos.labels != UNKNOWN]
    return np.any(at_one_place(pairs.boxes, listed.boxes), axis=1)


def fit_boosted(parts: Sequence[Rows]) -> BoostedModel:
    """Fit a logistic regression, and then monotone trees by Newton steps on what it leaves."""
    names = sorted({name for columns, _, _ in parts for name in columns} - _TELLS_DRAWINGS)
    blocks = [
        np.array([columns.get(name, np.zeros(len(right))) for name in names], np.float32).T
        for columns, right, _ in parts
    ]
    targets, weights = (np.concatenate([part[index] for part in parts]) for index in (1, 2))
    inputs, targets, weights = (
        np.vstack(blocks)[weights > 0],
        targets[weights > 0],
        weights[weights > 0],
    )
    # A column that few rows have is scaled by those, or its weight would be held near 0.
    means = inputs.mean(axis=0)
    scales = np.array(
        [max(x.std(), 0.5 * x[x != 0].std() if x.any() else 0) or 1 for x in inputs.T]
    )
    inputs = ((inputs - means) / scales).astype(np.float32)
    signs = list(map(_sign, names))
    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in [*signs, 0]]
    rows = np.column_stack([inputs, np.ones(len(inputs))])
    linear = fit_logistic(rows, targets, np.zeros(rows.shape[1]), _L2_STRENGTH, weights, bounds)
    trees = _boost(inputs, targets, weights, rows @ linear, signs)
    roots = np.cumsum([0, *(tree.tree_.node_count for tree in trees)])[:-1]
    nodes = [tree.tree_ for tree in trees]
    children = np.vstack([_children(tree) + root for tree, root in zip(trees, roots, strict=True)])
    return BoostedModel(
        columns=np.array(names),
        means=means,
        scales=scales,
        weights=np.insert(linear, -1, 1),
        roots=roots,
        features=np.concatenate([tree.feature for tree in nodes]).clip(0).astype(np.int16),
        thresholds=np.concatenate([tree.threshold for tree in nodes]),
        children=children.astype(np.int32),
        values=_LEARNING_RATE * np.concatenate([tree.value.ravel() for tree in nodes]),
        depth=np.array(_DEPTH),
    )


def _boost(
    inputs: Array, targets: Array, weights: Array, logits: Array, signs: Sequence[int]
) -> list[DecisionTreeRegressor]:
    rng = np.random.default_rng(0)
    trees = []
    for seed in range(_TREES):
        probabilities = scipy.special.expit(logits)
        errors = weights * (targets - probabilities)
        hessians = weights * np.maximum(probabilities * (1 - probabilities), 0.002)
        # Rows are sampled by how much they have to say (Ibragimov and Gusev, 2019).
        sizes = np.hypot(errors, hessians)
        chances = np.minimum(sizes * _ROWS_A_TREE / sizes.sum(), 0.7)
        rows = np.flatnonzero(rng.random(len(inputs)) < chances)
        tree = DecisionTreeRegressor(
            max_depth=_DEPTH,
            min_weight_fraction_leaf=_MIN_LEAF_SHARE,
            max_features=0.3,
            monotonic_cst=signs,
            random_state=seed,
        )
        tree.fit(inputs[rows], errors[rows] / hessians[rows], hessians[rows] / chances[rows])
        logits = logits + _LEARNING_RATE * tree.predict(inputs, check_input=False)
        trees.append(tree)
    return trees


def _children(tree: DecisionTreeRegressor) -> Array:
    children = np.column_stack([tree.tree_.children_left, tree.tree_.children_right])
    return np.where(children < 0, np.arange(len(children))[:, None], children)


def _sign(column: str) -> int:
    if column.startswith("less_"):
        return -1
    for prefix in "place_", "near_", "elsewhere_":
        column = column.removeprefix(prefix)
    return (column in _FOR) - (column in _AGAINST)
