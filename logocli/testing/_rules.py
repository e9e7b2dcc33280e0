"""How a broken rule is reported."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from logocli._base import Array, Regions
from logocli._plugins import Plugin

Output = Regions | Array | Mapping[str, Any]


class ContractError(AssertionError):
    """A plugin breaks the contract. `rule` is the rule's name, as the manual lists it."""

    def __init__(self, plugin: Plugin, rule: str, fault: str) -> None:
        title = f"The {plugin.kind} {type(plugin).__name__}"
        super().__init__(f"{title} breaks the rule '{rule}': {fault}")
        self.rule = rule


@dataclass(frozen=True)
class Rule:
    """One rule, as it is being checked on one plugin."""

    plugin: Plugin
    name: str

    def require(self, holds: object, fault: str) -> None:
        if not holds:
            raise ContractError(self.plugin, self.name, fault)


@contextmanager
def checking(plugin: Plugin, name: str, doing: str = "") -> Iterator[Rule]:
    """Yield a rule. An exception in the block breaks it too, and is kept as the cause."""
    try:
        yield Rule(plugin, name)
    except ContractError:
        raise
    except Exception as error:
        fault = f"{doing} it raised {type(error).__name__}: {error}".strip()
        raise ContractError(plugin, name, fault) from error


def alike(first: Output, second: Output, tolerance: float = 1e-4) -> bool:
    """Return whether two outputs differ by no more than rounding."""
    if isinstance(first, Regions) and isinstance(second, Regions):
        return alike(vars(first), vars(second), tolerance)
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        same_names = first.keys() == second.keys()
        return same_names and all(alike(first[name], second[name], tolerance) for name in first)
    left, right = np.asarray(first), np.asarray(second)
    if left.shape != right.shape or left.dtype.kind != "f":
        return np.array_equal(left, right)
    return bool(np.linalg.norm(left - right) <= tolerance * np.linalg.norm(left))
