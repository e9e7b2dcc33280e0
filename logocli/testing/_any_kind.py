"""The rules that every kind of plugin keeps."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from logocli._formats.model_file import load_model, save_model
from logocli._pipeline.model import Model
from logocli._plugins import CORE_SECTIONS, HoldsPictures, Parts, Plugin, Registry, cache_key
from logocli.testing._rules import Output, alike, checking
from logocli.testing._stand_ins import Nothing, Thumbnail, Tiles

Probe = Callable[[Any], Output]
"""Returns a plugin's output on one fixed input."""


def check_declaration(plugin: Plugin) -> None:
    """Check what can be known of a plugin that has learned nothing."""
    with checking(plugin, "name") as rule:
        rule.require(
            re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", plugin.name)
            and plugin.name not in CORE_SECTIONS,
            f"'{plugin.name}' must be lower-case words joined by hyphens, and not reserved",
        )
    with checking(plugin, "help") as rule:
        rule.require(type(plugin).__doc__, "it needs a docstring, for 'logocli plugins'")
        for name, field in plugin.options_type.model_fields.items():
            rule.require(field.description, f"declare '{name}' with logocli.option")
    with checking(plugin, "options", "when its options were stored as JSON and read back,") as rule:
        stored = plugin.options_type.model_validate(plugin.options.model_dump(mode="json"))
        rule.require(stored == plugin.options, "its options change when stored as JSON")
    with checking(plugin, "workers", "when sent to a worker before 'fit',"):
        cloudpickle.loads(cloudpickle.dumps(plugin))


def check_fit(plugin: Plugin, fit: Callable[[Any], None]) -> None:
    """Fit a plugin, and see that a twin of it learns the same."""
    twin = type(plugin)(plugin.options)
    with checking(plugin, "fit"):
        fit(plugin)
        fit(twin)
    with checking(plugin, "state") as rule:
        state, twin_state = plugin.state(), twin.state()
        for key, value in state.items():
            plain = isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufU"
            rule.require(plain, f"'{key}' must be a NumPy array of numbers or of text")
        count = plugin.count_pictures() if isinstance(plugin, HoldsPictures) else 0
        rule.require(isinstance(count, int), "'count_pictures' must return a number")
    with checking(plugin, "cache-key") as rule:
        same = plugin.fingerprint() == plugin.copy().fingerprint()
        rule.require(
            same and cache_key([plugin]), "'fingerprint' must give the same text each time"
        )
    with checking(plugin, "seed") as rule:
        for key, value in state.items():
            rule.require(
                np.array_equal(value, twin_state[key]) or alike(value, twin_state[key]),
                f"'{key}' differs between two fits; draw random numbers from the given seed",
            )


def check_copies(plugin: Plugin, probe: Probe) -> None:
    """Check that a fitted plugin gives one answer: asked again, in a worker, and from a file."""
    with checking(plugin, "repeatable") as rule:
        answer = probe(plugin)
        rule.require(alike(answer, probe(plugin)), "the same input gave two answers")
    for name, copy, place in (
        ("workers", _through_pickle, "in a worker"),
        ("model-file", _through_file, "from a model file"),
    ):
        with checking(plugin, name, f"rebuilt {place},") as rule:
            rule.require(
                alike(answer, probe(copy(plugin))),
                f"rebuilt {place} it answers differently; 'state' and 'restore' must carry all "
                "that 'fit' learned",
            )


def _through_pickle(plugin: Plugin) -> Plugin:
    return cloudpickle.loads(cloudpickle.dumps(plugin))


def _through_file(plugin: Plugin) -> Plugin:
    place: dict[str, Any] = {"features": (plugin,)} if plugin.kind == "feature" else {}
    parts = replace(Parts(Tiles(), (Thumbnail(),), Nothing()), **place or {plugin.kind: plugin})
    registry = Registry()
    registry.plugins = {part.name: type(part) for part in parts}
    with tempfile.TemporaryDirectory() as folder:
        save_model(Model("check", parts, {}), Path(folder, "model"), registry)
        loaded = load_model(Path(folder, "model"), registry)
    return next(part for part in loaded.parts if part.name == plugin.name)
