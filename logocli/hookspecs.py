"""The hooks that a plugin package implements.

Mark each function with `logocli.hookimpl`, and name its module in the `logocli` entry-point group.
Proposers, features and classifiers share one set of names; methods have their own.
"""

from collections.abc import Iterable

import pluggy

from logocli._plugins import Classifier, Feature, Method, Proposer

hookspec = pluggy.HookspecMarker("logocli")
hookimpl = pluggy.HookimplMarker("logocli")


@hookspec
def register_proposers() -> Iterable[type[Proposer]]:
    """Return the classes that find regions, for `--proposer`."""
    raise NotImplementedError


@hookspec
def register_features() -> Iterable[type[Feature]]:
    """Return the classes that describe regions, for `--feature`."""
    raise NotImplementedError


@hookspec
def register_classifiers() -> Iterable[type[Classifier]]:
    """Return the classes that name regions, for `--classifier`."""
    raise NotImplementedError


@hookspec
def register_methods() -> Iterable[Method]:
    """Return named choices of the three, for `--method`."""
    raise NotImplementedError
