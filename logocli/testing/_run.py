"""Fitting plugins in the pipeline's order, and checking each before the next depends on it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

from logocli._batch.pool import Pool
from logocli._pipeline.describer import CachedDescriber
from logocli._plugins import (
    FOLDS,
    Classifier,
    Feature,
    Parts,
    Plugin,
    Proposer,
    Registry,
    Samples,
    Settings,
    TrainingSet,
    check_parts,
)
from logocli._store.store import Store
from logocli._training.augmented_photos import AugmentedPhoto, plan_augmentations
from logocli._training.options import TrainingOptions
from logocli._training.recipe import make_recipe
from logocli._training.sample_table import SampleTable
from logocli._training.sampling import Sampler
from logocli._training.trainer import Trainer
from logocli.testing._any_kind import check_declaration, check_fit
from logocli.testing._classifiers import check_classifier
from logocli.testing._rules import checking
from logocli.testing._scenes import drawn_examples
from logocli.testing._stages import check_assets, check_feature, check_proposer
from logocli.testing._stand_ins import Nothing, Thumbnail, Tiles

_TRAINING = TrainingOptions(scenes=0, closeups=2, negatives=200)


def check_plugins(*plugins: Plugin | type[Plugin]) -> None:
    """Train plugins on drawn photos, and raise `ContractError` at the first rule that one breaks.

    Args:
        plugins: Classes, or unfitted instances with the options to try. Give together those that
            need each other: with at most one classifier. A kind that is left out is
            played by a plain stand-in.
    """
    tested = [plugin() if isinstance(plugin, type) else plugin for plugin in plugins]
    parts = _assemble(tested)
    for plugin in tested:
        check_declaration(plugin)
    for plugin in check_parts(parts):
        plugin.prepare()
    # Workers run with one thread, and arrays this small gain nothing from more.
    with threadpool_limits(1):
        _fit_and_check(parts, tested)


def check_method(
    name: str, settings: Settings | None = None, registry: Registry | None = None
) -> None:
    """Check the plugins of an installed method together, with its options and any `settings`."""
    recipe = make_recipe(registry or Registry.installed(), name, None, (), None, settings or {})
    check_plugins(*recipe.fresh_parts())
    if recipe.train:
        with Pool(1) as pool, checking(recipe.start.parts.classifier, "train") as rule:
            trainer = Trainer(
                replace(recipe, training=_TRAINING), drawn_examples(), [], pool, Store(), 0
            )
            model, _ = trainer.train(range(len(trainer.examples)))
            rule.require(
                model.brands, "the method's 'train' must return what 'Trainer.assess' does"
            )


def _fit_and_check(parts: Parts, tested: Sequence[Plugin]) -> None:
    views = plan_augmentations(drawn_examples(), [], _TRAINING, seed=0)
    views = [photo.in_fold(photo.number % FOLDS) for photo in views]
    examples = [photo.original for photo in views]
    closeups = [view for photo in views for view in photo.closeups]
    brands = sorted({str(example.truth.labels[0]) for example in examples})
    data = TrainingSet(examples, [], closeups, brands, 0, _map_copy)
    for proposer in filter(tested.__contains__, parts.proposers):
        check_fit(proposer, lambda plugin: plugin.fit(data))
        check_proposer(proposer, examples[0])
    for feature in filter(tested.__contains__, parts.features):
        check_fit(feature, lambda plugin: plugin.fit(data))
        check_feature(feature, examples[0])
    for feature in filter(tested.__contains__, parts.features):
        check_assets(feature, parts, examples[0])
    if parts.classifier in tested:
        samples = _sample(parts, views)
        check_fit(parts.classifier, lambda plugin: plugin.fit(samples))
        check_classifier(parts.classifier, samples)


def _assemble(plugins: Sequence[Plugin]) -> Parts:
    proposers = [plugin for plugin in plugins if isinstance(plugin, Proposer)]
    features = [plugin for plugin in plugins if isinstance(plugin, Feature)]
    classifiers = [plugin for plugin in plugins if isinstance(plugin, Classifier)]
    if not plugins or len(proposers + features + classifiers[:1]) != len(plugins):
        raise TypeError("Give plugins: any proposers, any features, at most one classifier.")
    kinds = proposers or [Tiles()], features or [Thumbnail()], classifiers or [Nothing()]
    return Parts.of(plugin for kind in kinds for plugin in kind)


def _map_copy(task: Callable[[Any], Any], items: Sequence[Any], label: str) -> Iterator[Any]:
    """Run a copy of the task, as a worker does, so that what it changes in itself is lost."""
    return map(cloudpickle.loads(cloudpickle.dumps(task)), items)


def _sample(parts: Parts, views: Sequence[AugmentedPhoto]) -> Samples:
    sampler = Sampler([parts] * FOLDS, Store(), _TRAINING, len(views), seed=0)
    sampled = {photo.number: sampler(photo) for photo in views}
    return SampleTable(sampled, CachedDescriber(parts), seed=0).samples(views)
