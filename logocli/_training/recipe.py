"""A checked choice of plugins and options, from which fresh parts are made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from logocli._base import UsageError
from logocli._pipeline.model import Model
from logocli._pipeline.suppression import SuppressionOptions
from logocli._plugins import (
    CORE_SECTIONS,
    Classifier,
    Feature,
    Method,
    Parts,
    Plugin,
    Proposer,
    Registry,
    Settings,
    Stage,
    check_parts,
    check_sections,
    make_options,
    merge_settings,
    tune_options,
    tuned,
    untrained,
)
from logocli._training.options import TrainingOptions


@dataclass(frozen=True)
class Recipe:
    """`start` is the model that training adds to: an earlier one, or one that knows nothing."""

    start: Model
    training: TrainingOptions
    train: Callable[..., Any] | None

    def fresh_parts(self) -> Parts:
        """Return parts that have learned nothing from this training."""
        return Parts.of(plugin.copy() for plugin in self.start.parts)


def make_recipe(
    registry: Registry,
    method: str | None,
    proposer: str | Sequence[str] | None,
    features: Sequence[str],
    classifier: str | None,
    settings: Settings,
) -> Recipe:
    """Fill in the rest from a method: the one named, the first proposer's, or the default."""
    proposers = [proposer] if isinstance(proposer, str) else list(dict.fromkeys(proposer or ()))
    implied = registry.method_with(proposers[0]) if proposers and not method else None
    base = implied or registry.method(method)
    values = merge_settings(base.settings, settings)

    def make(kind: type[Plugin], name: str) -> Any:
        return untrained(registry.plugin(kind, name), values)

    chosen = base.proposers if proposers in ([], [base.proposer]) else proposers
    chosen_classifier = make(Classifier, classifier or base.classifier)
    chosen_features = [make(Feature, name) for name in dict.fromkeys(features or base.features)]
    if classifier and not (features or chosen_classifier.reads):
        # What a method's own classifier reads by name would only be noise in a joined row.
        chosen_features = [
            feature for feature in chosen_features if feature.gives_appearance
        ] or chosen_features
    parts = Parts.of(
        [*(make(Proposer, name) for name in chosen), *chosen_features, chosen_classifier]
    )
    check_sections(settings, [*(part.name for part in parts), *CORE_SECTIONS])
    suppression = make_options(SuppressionOptions, "suppression", values.get("suppression", {}))
    return Recipe(
        Model(base.name, check_parts(parts), {}, suppression=suppression),
        make_options(TrainingOptions, "training", values.get("training", {})),
        _way_to_train(registry, base, parts),
    )


def continue_recipe(registry: Registry, old: Model, settings: Settings) -> Recipe:
    """Return the recipe that adds to a model. It gains any proposers of its method that learn."""
    for plugin in old.parts:
        if not plugin.learns_on and (not isinstance(plugin, Stage) or plugin.learns):
            raise UsageError(
                f"The {plugin.kind} '{plugin.name}' cannot add to what it has learned. Drop "
                "--model, and train on the earlier labels and the new ones together."
            )
    method = registry.methods.get(old.method)
    values = merge_settings(method.settings if method else {}, settings)
    plugins = [tuned(plugin, settings) for plugin in old.parts]
    for name in method.further_proposers if method else ():
        cls = registry.plugin(Proposer, name)
        if name not in old.settings and cls.learns_on:
            plugins.append(untrained(cls, values))
    check_sections(settings, [*(plugin.name for plugin in plugins), *CORE_SECTIONS])
    suppression = tune_options(old.suppression, "suppression", settings.get("suppression", {}))
    return Recipe(
        replace(old, parts=check_parts(Parts.of(plugins)), suppression=suppression),
        make_options(TrainingOptions, "training", values.get("training", {})),
        _way_to_train(registry, method, old.parts),
    )


def _way_to_train(
    registry: Registry, base: Method | None, parts: Parts
) -> Callable[..., Any] | None:
    """Return the method's own way or, for another method's classifier, that method's way."""
    if base and (base.train or base.classifier == parts.classifier.name):
        return base.train
    users = [m for m in registry.methods.values() if m.classifier == parts.classifier.name]
    return max(users, key=lambda method: method.priority).train if users else None
