"""The model that a job runs: a file or a bundled one, with the user's changes."""

from dataclasses import dataclass, replace
from pathlib import Path

from logocli._base import UsageError
from logocli._formats.model_file import load_model
from logocli._jobs.paths import PathLike
from logocli._pipeline.model import Model
from logocli._plugins import (
    Parts,
    Proposer,
    Registry,
    Settings,
    check_parts,
    check_sections,
    tune_options,
    tuned,
    untrained,
)


@dataclass(frozen=True)
class ChosenModel:
    """A model, how to name it to the user, and the file that it came from."""

    model: Model
    title: str
    path: Path | None


def choose_model(
    registry: Registry, model: Model | PathLike | None, proposer: str | None = None
) -> ChosenModel:
    """Return the model given, or else the bundled one of the proposer's or the default method."""
    if isinstance(model, Model):
        return ChosenModel(model, f"a {model.method} model", None)
    if model is not None:
        return ChosenModel(load_model(model, registry), Path(model).name, Path(model))
    method = registry.method_with(proposer) if proposer else registry.method()
    if method is None or method.model is None:
        wanted = f"the proposer '{proposer}'" if proposer else "the default method"
        raise UsageError(
            f"No model is bundled for {wanted}. Make one with 'logocli train', and give it "
            "with --model."
        )
    return ChosenModel(load_model(method.model, registry), f"bundled {method.name}", method.model)


def adjust_model(
    registry: Registry, model: Model, proposer: str | None, settings: Settings
) -> Model:
    """Return the model with another proposer, if one is named, and with tunable options set."""
    old = model.parts
    swapped = proposer not in (None, old.proposer.name)
    new = untrained_proposers(registry, proposer, settings) if proposer and swapped else []
    kept = (tuned(plugin, settings) for plugin in old if not (new and isinstance(plugin, Proposer)))
    parts = Parts.of([*new, *kept])
    if new and need_training(new):
        raise UsageError(
            f"The proposer '{proposer}' must be trained, and this model has "
            f"'{old.proposer.name}'. Use 'logocli train --proposer {proposer}'."
        )
    check_sections(settings, [*(part.name for part in parts), "suppression"])
    suppression = tune_options(model.suppression, "suppression", settings.get("suppression", {}))
    return replace(model, parts=check_parts(parts), suppression=suppression)


def untrained_proposers(registry: Registry, name: str, settings: Settings) -> list[Proposer]:
    """Return the proposer of this name, with any that its method joins to it."""
    method = registry.method_with(name)
    names = method.proposers if method else [name]
    return [untrained(registry.plugin(Proposer, member), settings) for member in names]


def need_training(proposers: list[Proposer]) -> bool:
    """Return whether any cannot run untrained. A further one that `learns_on` starts empty."""
    first, *further = proposers
    return first.learns or any(proposer.learns and not proposer.learns_on for proposer in further)


def info(model: PathLike, *, registry: Registry | None = None) -> Model:
    """Return the model in a file or, given a method's name, its bundled model."""
    registry = registry or Registry.installed()
    method = None if Path(model).is_file() else registry.methods.get(str(model))
    return load_model(method.model if method and method.model else model, registry)
