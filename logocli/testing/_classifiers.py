"""The rules for classifiers."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np

from logocli._base import BACKGROUND, UNKNOWN, Array, Features, Photo, Regions, UsageError
from logocli._plugins import Brand, Classifier, Focuses, OpenClassifier, Samples
from logocli.testing._any_kind import check_copies
from logocli.testing._rules import alike, checking
from logocli.testing._scenes import drawn_artwork


def check_classifier(classifier: Classifier, samples: Samples) -> None:
    features, regions = samples.features, samples.regions
    with checking(classifier, "runs", "on the rows that it learned from"):
        given = deepcopy(features)
        named = classifier.classify(given, regions)
    with checking(classifier, "inputs-kept") as rule:
        rule.require(alike(given, features, 0), "it wrote to the features, which are cached")
    with checking(classifier, "labels") as rule:
        rule.require(isinstance(named, Regions), "'classify' must return logocli.Regions")
        strays = set(named.labels.tolist()) - {*samples.brands, UNKNOWN}
        rule.require(not strays, f"{sorted(strays)} are neither its brands nor logocli.UNKNOWN")
    with checking(classifier, "odd-input", "on a single row of zeros"):
        classifier.classify(_each_block(features, lambda rows: np.zeros_like(rows[:1])), regions[0])
    with checking(classifier, "learns") as rule:
        logos = np.flatnonzero(~samples.proposed).tolist()
        best = [_best(classifier, samples, row) for row in logos]
        right = [label == samples.labels[row] for row, (label, _) in zip(logos, best, strict=True)]
        rule.require(np.mean(right) > 0.6, "it misnames the very logos that it learned from")
        clutter = np.flatnonzero(samples.labels == BACKGROUND)[:50].tolist()
        low = np.median([_best(classifier, samples, row)[1] for row in clutter])
        high = np.median([score for _, score in best])
        rule.require(high > low, "it must score logos above background")
    with checking(classifier, "remarks") as rule:
        remarks = classifier.remarks()
        are_texts = isinstance(remarks, list) and all(isinstance(text, str) for text in remarks)
        rule.require(are_texts, "'remarks' must return a list of sentences")
    with checking(classifier, "unboxed") as rule:
        unboxed = classifier.find_unboxed(samples)
        is_known = np.isin(unboxed, [BACKGROUND, *samples.brands])
        rule.require(
            is_known.shape == samples.labels.shape and is_known.all(),
            "'find_unboxed' must give each sample one of its brands, or logocli.BACKGROUND",
        )
    check_copies(classifier, lambda plugin: plugin.classify(features, regions))
    if isinstance(classifier, OpenClassifier):
        _check_open(classifier.copy(), samples)


def _each_block(features: Features | Array, change: Callable[[Array], Array]) -> Features | Array:
    if isinstance(features, Features):
        return Features({name: change(rows) for name, rows in features.items()})
    return change(features)


def _best(classifier: Classifier, samples: Samples, row: int) -> tuple[str, float]:
    features = _each_block(samples.features, lambda rows: rows[row : row + 1])
    named = classifier.classify(features, samples.regions[row])
    best = named[named.labels != UNKNOWN].best_first()
    return (best.labels[0], best.scores[0]) if len(best) else (BACKGROUND, -np.inf)


def _check_open(classifier: OpenClassifier, samples: Samples) -> None:
    artwork = drawn_artwork()
    photo = Photo(np.where(artwork[..., 3:] > 127, artwork[..., :3], 255).astype(np.uint8))
    whole = Regions([[0, 0, photo.width, photo.height]])
    row = samples.describer.describe(photo, whole)
    with checking(classifier, "remove-brands") as rule:
        gone = samples.brands[0]
        classifier.remove_brands([gone.upper()])
        rule.require(
            gone not in classifier.classify(samples.features, samples.regions).labels,
            f"it still names '{gone}' after '{gone.upper()}' was removed; see logocli.brand_key",
        )
    with checking(classifier, "add-brands") as rule:
        try:
            classifier.add_brands([Brand("Tooth", [artwork])], samples.describer)
        except UsageError:
            return  # It may learn from names alone, which these features cannot place.
        if isinstance(classifier, Focuses):
            classifier.focus(["Tooth"])
        copy = classifier.copy()
        rule.require(
            "Tooth" in copy.classify(row, whole).labels,
            "it does not name a brand's own artwork after 'add_brands' and a rebuild from 'state'",
        )
