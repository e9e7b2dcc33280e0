"""The installed plugins."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Self

import pluggy

from logocli import hookspecs
from logocli._base import LogocliError, UsageError, suggest
from logocli._plugins.contract import Classifier, Feature, Method, Plugin, Proposer

CORE_SECTIONS = ("training", "suppression")
_HOOK_KINDS: dict[str, type] = {
    "register_proposers": Proposer,
    "register_features": Feature,
    "register_classifiers": Classifier,
    "register_methods": Method,
}


@dataclass(frozen=True)
class Origin:
    """Where a plugin comes from: the package to install, and its module."""

    package: str
    module: str

    def __str__(self) -> str:
        return f"{self.package} ({self.module})"


class Registry:
    """Plugins and methods by name.

    Attributes:
        failures: Why each module that could not be loaded was left out.
    """

    def __init__(self) -> None:
        self.plugins: dict[str, type[Plugin]] = {}
        self.methods: dict[str, Method] = {}
        self.plugin_origins: dict[str, Origin] = {}
        self.method_origins: dict[str, Origin] = {}
        self.failures: dict[Origin, str] = {}

    @classmethod
    def installed(cls) -> Self:
        """Return all that the `logocli` entry points offer."""
        registry = cls()
        for entry in sorted(entry_points(group="logocli"), key=lambda entry: entry.value):
            registry._load(entry)
        return registry

    def add(self, module: object, package: str) -> None:
        """Add what the hooks of `module` offer, for plugins that are not installed."""
        self._claim(_offers(module), Origin(package, getattr(module, "__name__", repr(module))))

    def plugin(self, kind: type[Plugin], name: str) -> Any:
        """Return the class of this kind and name."""
        of_kind = {key: cls for key, cls in self.plugins.items() if issubclass(cls, kind)}
        if name not in of_kind:
            raise self._unknown(kind.kind, name, of_kind)
        return of_kind[name]

    def method(self, name: str | None = None) -> Method:
        """Return the method of this name, or the default one."""
        if name is None and self.methods:
            return max(self.methods.values(), key=lambda method: method.priority)
        if name not in self.methods:
            raise self._unknown("method", name or "default", self.methods)
        return self.methods[name]

    def method_with(self, proposer: str) -> Method | None:
        """Return the foremost method that uses this proposer, if any does."""
        self.plugin(Proposer, proposer)
        users = [method for method in self.methods.values() if method.proposer == proposer]
        return max(users, key=lambda method: method.priority, default=None)

    def _load(self, entry: EntryPoint) -> None:
        origin = Origin(entry.dist.name if entry.dist else entry.name, entry.value)
        try:
            offers = _offers(entry.load())
        except Exception as error:  # Another package's fault must not stop the tool.
            self.failures[origin] = " ".join(f"{type(error).__name__}: {error}".split())
        else:
            self._claim(offers, origin)

    def _claim(self, offers: Iterable[Any], origin: Origin) -> None:
        for offer in offers:
            is_method = isinstance(offer, Method)
            table: dict[str, Any] = self.methods if is_method else self.plugins
            origins = self.method_origins if is_method else self.plugin_origins
            if offer.name in table:
                raise LogocliError(
                    f"Two plugins claim the name '{offer.name}': {origins[offer.name]} and "
                    f"{origin}. Uninstall one of them."
                )
            table[offer.name], origins[offer.name] = offer, origin

    def _unknown(self, kind: str, name: str, known: Iterable[str]) -> UsageError:
        return UsageError(f"There is no {kind} called '{name}'. {suggest(name, known)}")


def _offers(module: object) -> list[Any]:
    """Call one module's hooks. It has a manager to itself, so that any fault is known as its."""
    manager = pluggy.PluginManager("logocli")
    manager.add_hookspecs(hookspecs)
    manager.register(module)
    manager.check_pending()
    offers = []
    for hook, kind in _HOOK_KINDS.items():
        for offer in (offer for found in getattr(manager.hook, hook)() for offer in found):
            is_class = isinstance(offer, type) and issubclass(offer, kind)
            if not (isinstance(offer, Method) if kind is Method else is_class):
                raise TypeError(f"{hook} returned {offer!r}, which is no {kind.__name__}")
            if offer.name in CORE_SECTIONS or "." in offer.name:
                raise ValueError(f"'{offer.name}' cannot be a plugin's name")
            offers.append(offer)
    return offers
