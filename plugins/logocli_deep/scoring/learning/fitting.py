"""Fitting one training's `Examples`. Its weights are fitted on predictions for unseen folds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import scipy

from logocli import BACKGROUND, Array, Floats, Labels, Samples, box_overlaps, fit_logistic
from logocli_deep.backbones.embedding import EMBEDDING
from logocli_deep.scoring.clues import BIAS, Clues, Logistic, weigh
from logocli_deep.scoring.evidence.by_example import (
    Examples,
    Predictions,
    brand_clues,
    likeness_clues,
)
from logocli_deep.scoring.learning.refinement import fit_refiner
from logocli_deep.scoring.learning.regression import TrainingCrops, fit_regression
from logocli_deep.scoring.learning.views import View
from logocli_deep.scoring.placements import Place

# The weights from which the labels must pull. With few labels, the earlier evidence still decides.
_USUAL_BRAND = {
    "regression": 4.0,
    "other_brand": -2.0,
    "likeness": 3.0,
    "earlier": 0.6,
    "earlier_nearby": 0.3,
    "unrecognised": -0.5,
    "spells_another": -1.5,
    "adapted": 2.0,
    "match": 4.0,
    "logo": 0.3,
    BIAS: -4.0,
}
_USUAL_EXTENT = {
    "framing": 0.4,
    "predicted_iou": 3.0,
    "regression": 1.5,
    "shortfall": -2.0,
    "agreement": 1.5,
    "odd_shape": -0.5,
    "adapted": 2.0,
    "match": 3.0,
    BIAS: -3.0,
}
# These say nothing of a brand named "Client 7".
_OF_KNOWN_BRANDS = "unrecognised", "spells_another"
_PULL = 2.0
_CONSIDERED = 3
_USUAL_SPREAD, _SPREAD_PULL = 0.3, 3


def fit_examples(
    samples: Samples,
    views: Sequence[View],
    negatives: Floats,
    space: tuple[Floats, Floats] | None,
    extent: Logistic | None,
) -> Examples:
    """Learn from the samples.

    Args:
        negatives: The embeddings of other logos. A user's photos may hold none, and would then
            teach that every logo is theirs.
        space: A centre and a whitening that suit logos in general.
        extent: What chooses the boxes of brands without labels.
    """
    brands, count, more = np.array(samples.brands, np.str_), len(samples.labels), len(negatives)
    crops = TrainingCrops(
        np.vstack([samples.features[EMBEDDING], negatives]),
        np.r_[samples.labels, np.full(more, BACKGROUND)],
        np.r_[samples.overlaps, np.zeros(more, np.float32)],
        np.r_[samples.photos, np.full(more, -1)],
        np.r_[samples.folds, np.resize(np.unique(samples.folds), more)],
    )
    tables, shown, likeness, is_learned = fit_regression(crops, brands, space, samples.seed)
    refiner, shifts = fit_refiner(samples)
    unseen = Predictions(shown, likeness, np.pad(shifts, ((0, more), (0, 0))))
    clues = [brand_clues(view.seen, brands, unseen.rows(view.rows)) for view in views]

    known = _recognised_shares(views, brands)
    rows = [
        _brand_rows(own, known, view.shows(brands), is_learned[view.rows] * _weight(view))
        for view, own in zip(views, clues, strict=True)
    ]
    # The adapted proposer has seen no other logos, and shares one out among its own brands.
    guessed = {"unrecognised": 1.0, "logo": 1.5, "adapted": 0.8 / len(brands)}
    usual = dict.fromkeys(_USUAL_BRAND, 0.0) | guessed
    foreign: Clues = {
        **usual,
        **likeness_clues(unseen.rows(np.arange(count, count + more))),
    }
    rows.append(_brand_rows(foreign, known, np.zeros((more, len(brands))), is_learned[count:] / 2))
    fitted = _fitted(rows, _USUAL_BRAND)
    weights = {
        n: w * (known if n in _OF_KNOWN_BRANDS else np.ones_like(known)) for n, w in fitted.items()
    }
    examples = Examples(brands, weights, *tables, _shapes(samples), refiner)

    framed = [
        _extent_rows(examples, view, unseen.rows(view.rows), odds[:, column], column, extent)
        for view, odds in zip(views, (weigh(own, weights) for own in clues), strict=True)
        for column in np.flatnonzero(
            np.isin(brands, view.truth.labels) & is_learned[view.rows[0]]
        ).tolist()
    ]
    return replace(examples, extent=_fitted(framed, _USUAL_EXTENT))


def _weight(view: View) -> float:
    """A wall of boards should not drown the one logo of a photo."""
    return min(1, 15 / len(view.rows)) ** 0.5


def _recognised_shares(views: Sequence[View], brands: Labels) -> Array:
    """Return the share of each brand's logos that the earlier evidence finds."""
    found, logos = np.zeros(len(brands)), np.ones(len(brands))
    for view in views:
        shows = view.shows(brands)
        found += (shows & (view.seen.earlier.of(brands) > 0)).any(axis=0)
        logos += shows.any(axis=0)
    return found / logos


def _shapes(samples: Samples) -> Floats:
    sides = samples.targets[:, 2:] - samples.targets[:, :2]
    ratios, shapes = np.log(sides[:, 0] / sides[:, 1]), []
    for brand in samples.brands:
        own = ratios[(samples.labels == brand) & (samples.overlaps >= 0.5)]
        photos = len(set(samples.photos[samples.labels == brand]))
        variance = np.average([own.var(), _USUAL_SPREAD**2], weights=[photos, _SPREAD_PULL])
        shapes.append((own.mean(), np.sqrt(variance)))
    return np.array(shapes, np.float32)


def _brand_rows(clues: Clues, known: Array, right: Array, weight: Array) -> dict[str, Array]:
    """Return columns for those pairs of region and brand that could ever be reported."""
    scaled = {**clues, **{name: clues[name] * known for name in _OF_KNOWN_BRANDS}}
    usual = weigh(scaled, {name: np.array(own) for name, own in _USUAL_BRAND.items()})
    is_leading = np.argsort(np.argsort(-usual, axis=1), axis=1) < _CONSIDERED
    columns = {**scaled, "right": right, "weight": weight}
    return {name: np.broadcast_to(own, usual.shape)[is_leading] for name, own in columns.items()}


def _extent_rows(
    examples: Examples,
    view: View,
    predicted: Predictions,
    odds: Array,
    column: int,
    extent: Logistic | None,
) -> dict[str, Array]:
    brand = examples.brands[column]
    place = Place(view.seen, str(brand), odds, predicted.boxes(view.seen))
    overlaps = box_overlaps(place.boxes, view.truth.boxes[view.truth.labels == brand]).max(axis=1)
    is_judged = view.shows(examples.brands[[column]])[place.rows, 0] & (place.odds > -2)
    clues = place.learned_clues(examples, column, predicted, extent) if len(place.rows) else {}
    # Labels are too loose for a sharp verdict.
    right = scipy.special.expit((overlaps - 0.6) * 10)
    return {**clues, "right": right, "weight": is_judged * _weight(view)}


def _fitted(parts: Sequence[Mapping[str, Array]], usual: Mapping[str, float]) -> dict[str, Array]:
    parts, prior = [part for part in parts if len(part["right"])], np.array(list(usual.values()))
    if parts:
        table = {
            n: np.concatenate([part[n] for part in parts])
            for n in (*usual, "right", "weight")
            if n != BIAS
        }
        rows = np.column_stack([table.get(n, np.ones(len(table["right"]))) for n in usual])
        # Left free, clues that go together get large weights of opposite signs.
        signs = np.sign(prior) * [name != BIAS for name in usual]
        bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
        prior = fit_logistic(rows, table["right"], prior, _PULL, table["weight"], bounds)
    return dict(zip(usual, prior.astype(np.float32), strict=True))
