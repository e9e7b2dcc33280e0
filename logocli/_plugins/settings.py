"""From the values that a user sets to checked options."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from logocli._base import UsageError, first_fault, suggest
from logocli._plugins.contract import Plugin, Settings
from logocli._plugins.options import Options, is_tunable

OptionsT = TypeVar("OptionsT", bound=Options)
PluginT = TypeVar("PluginT", bound=Plugin)


def merge_settings(*layers: Settings) -> dict[str, dict[str, Any]]:
    """Return all the layers' values; a later layer wins."""
    merged: dict[str, dict[str, Any]] = {}
    for layer in layers:
        for section, values in layer.items():
            merged.setdefault(section, {}).update(values)
    return merged


def check_sections(settings: Settings, in_use: Iterable[str]) -> None:
    """Refuse settings that would have no effect."""
    sections = list(in_use)
    for section in settings:
        if section not in sections:
            raise UsageError(
                f"Options are set for '{section}', which this job does not use. "
                f"{suggest(section, sections)}"
            )


def make_options(kind: type[OptionsT], section: str, values: Mapping[str, Any]) -> OptionsT:
    """Return checked options. Text is read as the declared type."""
    for name in values:
        if name not in kind.model_fields:
            raise UsageError(
                f"'{section}' has no option '{name}'. {suggest(name, kind.model_fields)}"
            )
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise UsageError(
            f"Wrong value for {section}.{first_fault(error)}. See 'logocli plugins {section}'."
        ) from None


def values_for(plugin: type[Plugin], settings: Settings) -> dict[str, Any]:
    """Return what is set for a plugin, and else for the options that it `follows`."""
    followed = (option.partition(".")[::2] for option in plugin.follows)
    values = {key: settings[name][key] for name, key in followed if key in settings.get(name, {})}
    return values | dict(settings.get(plugin.name, {}))


def untrained(plugin: type[PluginT], settings: Settings) -> PluginT:
    """Return a new plugin with the values that `settings` has for it."""
    return plugin(make_options(plugin.options_type, plugin.name, values_for(plugin, settings)))


def tune_options(options: OptionsT, section: str, values: Mapping[str, Any]) -> OptionsT:
    """Return a trained plugin's options with new values, if what it learned allows them."""
    tuned = make_options(type(options), section, {**options.model_dump(), **values})
    for name, declared in type(options).model_fields.items():
        if getattr(tuned, name) != getattr(options, name) and not is_tunable(declared):
            raise UsageError(
                f"{section}.{name} is fixed when a model is trained. Set it in 'logocli train'."
            )
    return tuned


def tuned(plugin: PluginT, settings: Settings) -> PluginT:
    """Return a trained plugin with the values that `settings` has for it."""
    options = tune_options(plugin.options, plugin.name, values_for(type(plugin), settings))
    return plugin if options == plugin.options else plugin.rebuilt(options, plugin.state())
