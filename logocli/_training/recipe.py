"""A checked choice of plugins and options, from which fresh parts are made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from logocli._pipeline.suppression import SuppressionOptions
from logocli._plugins.contract import Classifier, Feature, Plugin, Proposer, Settings
from logocli._plugins.parts import Parts, check_parts
from logocli._plugins.registry import CORE_SECTIONS, Registry
from logocli._plugins.settings import check_sections, make_options, merge_settings
from logocli._training.options import TrainingOptions


@dataclass(frozen=True)
class Recipe:
    method: str
    template: Parts
    training: TrainingOptions
    suppression: SuppressionOptions

    def fresh_parts(self) -> Parts:
        """Return parts that have learned nothing."""
        return Parts.of(type(plugin)(plugin.options) for plugin in self.template)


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
        cls = registry.plugin(kind, name)
        return cls(make_options(cls.options_type, name, values.get(name, {})))

    chosen = base.proposers if proposers in ([], [base.proposer]) else proposers
    namer = make(Classifier, classifier or base.classifier)
    describers = [make(Feature, name) for name in dict.fromkeys(features or base.features)]
    if classifier and not (features or namer.reads):
        # What a method's own classifier reads by name would only be noise in a joined row.
        describers = [one for one in describers if one.gives_appearance] or describers
    parts = Parts.of([*(make(Proposer, name) for name in chosen), *describers, namer])
    check_sections(settings, [*(part.name for part in parts), *CORE_SECTIONS])
    return Recipe(
        base.name,
        check_parts(parts),
        make_options(TrainingOptions, "training", values.get("training", {})),
        make_options(SuppressionOptions, "suppression", values.get("suppression", {})),
    )
