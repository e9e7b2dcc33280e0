"""Fitting one training's `Examples`. Its weights are fitted on predictions for unseen folds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logocli import BACKGROUND, Array, Features, Floats, Labels, Regions, Samples, fit_logistic
from logocli_deep.backbones.embedding import EMBEDDING
from logocli_deep.record import isin_brands
from logocli_deep.scoring.evidence.by_example import Examples, Predictions
from logocli_deep.scoring.learning.refinement import fit_refiner
from logocli_deep.scoring.learning.regression import TrainingCrops, fit_regression
from logocli_deep.scoring.learning.targets import localiser_targets, matcher_targets, scorer_targets
from logocli_deep.scoring.learning.views import View, searched_views
from logocli_deep.scoring.scorer import LOCALISER, MATCHER, SCORER, Scorer
from logocli_deep.scoring.table import Cue, Table

_L2_STRENGTH = 20.0  # With few labels, the bundled weights still decide.
_USUAL_DEVIATION, _PRIOR_PHOTOS = 0.3, 3
_TARGETS = {MATCHER: matcher_targets, LOCALISER: localiser_targets, SCORER: scorer_targets}
_OTHER_LOGO_BOX, _OTHER_LOGO_SCORE = [0, 0, 90, 60], 0.95


class Trial(NamedTuple):
    """A picture, the `cue` of the other folds' examples, and the brands `learned` from those."""

    view: View
    cue: Cue
    learned: Array


def fit_examples(
    samples: Samples, negatives: Floats, space: tuple[Floats, Floats] | None, name_recalls: Floats
) -> tuple[Examples, list[Trial]]:
    """Learn from the samples, and try what is learned on each picture.

    Args:
        negatives: The embeddings of other logos. A user's photos may hold none, and would then
            teach that every logo is theirs.
        space: A centre and a whitening that suit logos in general.
    """
    brands, count, more = np.array(samples.brands, np.str_), len(samples.labels), len(negatives)
    crops = TrainingCrops(
        np.vstack([samples.features[EMBEDDING], negatives]),
        np.r_[samples.labels, np.full(more, BACKGROUND)],
        np.r_[samples.overlaps, np.zeros(more, np.float32)],
        np.r_[samples.photos, np.full(more, -1)],
        np.r_[samples.folds, np.resize(np.unique(samples.folds), more)],
    )
    tables, shown, cosines, is_learned = fit_regression(crops, brands, space, samples.seed)
    refiner, shifts = fit_refiner(samples)
    unseen = Predictions(shown, cosines, np.pad(shifts, ((0, more), (0, 0)), "mean"))
    examples = Examples(brands, *tables, _shapes(samples), name_recalls, refiner)
    views = [
        *searched_views(samples),
        *_other_logos(negatives, brands[shown[count:].argmax(axis=1)], count),
    ]
    return examples, [
        Trial(
            view,
            examples.cue_from(view.regions, unseen.rows(view.rows)),
            brands[is_learned[view.rows[0]]],
        )
        for view in views
    ]


def refit(
    examples: Examples, trials: Sequence[Trial], scorer: Scorer, build: Callable[[Trial], Table]
) -> Examples:
    """Return the examples with each model's linear weights fitted on their trials."""

    def fit(name: str, parts: list[tuple[Regions, dict[str, Array]]]) -> Floats:
        terms, targets, weights = [], [], []
        for trial, (regions, columns) in zip(trials, parts, strict=True):
            terms.append(scorer.terms(name, columns, len(regions)))
            targets.append(_TARGETS[name](regions, trial.view.truth))
            # A wall of boards should not drown the one logo of a photo.
            weight = min(1, 15 / len(trial.view.rows)) ** 0.5
            is_relevant = isin_brands(regions.labels, trial.learned)
            if name == LOCALISER:  # It only chooses among boxes that are at a logo's place.
                is_relevant &= matcher_targets(regions, trial.view.truth)
            weights.append(weight * is_relevant)
        prior = scorer.models[name].weights
        rows, right, weight = map(np.concatenate, (terms, targets, weights))
        return fit_logistic(rows, right, prior, _L2_STRENGTH, weight).astype(np.float32)

    tables = list(map(build, trials))
    rows = [(table.pairs, dict(table.columns)) for table in tables]
    refitted = {name: fit(name, rows) for name in (MATCHER, LOCALISER)}
    selecting = replace(examples, refitted=refitted)
    selections = (scorer.select(table, [selecting]) for table in tables)
    refitted[SCORER] = fit(SCORER, [(kept.logos, kept.columns) for kept in selections])
    return replace(examples, refitted=refitted)


def _other_logos(embeddings: Floats, nearest: Labels, first_row: int) -> Iterator[View]:
    """Yield a picture for each, with one region that is plainly a logo and none of the brands.

    Every second one is labelled with its `nearest` brand, as a proposer that knows no others would.
    """
    for row, (embedding, brand) in enumerate(zip(embeddings, nearest, strict=True), first_row):
        region = Regions([_OTHER_LOGO_BOX], [_OTHER_LOGO_SCORE], [brand if row % 2 else BACKGROUND])
        yield View(np.array([row]), region, Features({EMBEDDING: embedding[None]}), Regions.empty())


def _shapes(samples: Samples) -> Floats:
    sides = samples.targets[:, 2:] - samples.targets[:, :2]
    ratios, shapes = np.log(sides[:, 0] / sides[:, 1]), []
    for brand in samples.brands:
        of_brand = ratios[(samples.labels == brand) & (samples.overlaps >= 0.5)]
        photos = len(set(samples.photos[samples.labels == brand]))
        variances = [of_brand.var(), _USUAL_DEVIATION**2]
        variance = np.average(variances, weights=[photos, _PRIOR_PHOTOS])
        shapes.append((of_brand.mean(), np.sqrt(variance)))
    return np.array(shapes, np.float32)
