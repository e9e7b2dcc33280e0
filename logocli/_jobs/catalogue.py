"""Describing what is installed."""

import inspect
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from logocli._base import UsageError, suggest
from logocli._pipeline.suppression import SuppressionOptions
from logocli._plugins import Method, Options, Registry, is_tunable
from logocli._training.options import TrainingOptions


@dataclass(frozen=True)
class OptionEntry:
    name: str
    type: str
    default: Any
    help: str
    tunable: bool


@dataclass(frozen=True)
class PluginEntry:
    """A plugin, or a section of the core's own options."""

    name: str
    kind: str
    package: str
    summary: str
    options: list[OptionEntry]


@dataclass(frozen=True)
class Catalogue:
    """`methods` has the default first."""

    methods: list[Method]
    plugins: list[PluginEntry]


def list_plugins(name: str | None = None, *, registry: Registry | None = None) -> Catalogue:
    """Return the methods and plugins with their options: all, or those of one name."""
    registry = registry or Registry.installed()
    kinds = ["proposer", "feature", "classifier"]
    entries = [
        _entry(cls.name, cls.kind, registry.plugin_origins[cls.name].package, cls, cls.options_type)
        for cls in sorted(registry.plugins.values(), key=lambda cls: kinds.index(cls.kind))
    ]
    for section, options in ("training", TrainingOptions), ("suppression", SuppressionOptions):
        entries.append(_entry(section, "core", "logocli", options, options))
    methods = sorted(registry.methods.values(), key=lambda method: -method.priority)
    if name is None:
        return Catalogue(methods, entries)
    known = {*registry.methods, *(entry.name for entry in entries)}
    if name not in known:
        raise UsageError(f"There is no plugin or method called '{name}'. {suggest(name, known)}")
    return Catalogue(
        [method for method in methods if method.name == name],
        [entry for entry in entries if entry.name == name],
    )


def _entry(name: str, kind: str, package: str, cls: type, options: type[Options]) -> PluginEntry:
    declared = [
        OptionEntry(
            key, _type_name(item.annotation), item.default, item.description or "", is_tunable(item)
        )
        for key, item in options.model_fields.items()
    ]
    return PluginEntry(
        name, kind, package, (inspect.getdoc(cls) or "").partition("\n")[0], declared
    )


def _type_name(annotation: Any) -> str:
    if get_origin(annotation) is Literal:
        return " | ".join(map(str, get_args(annotation)))
    return annotation.__name__ if isinstance(annotation, type) else str(annotation)
