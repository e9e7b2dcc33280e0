"""Dataclasses of arrays that go into a plugin's state."""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any, Self

import numpy as np

from logocli import Array, Labels, State, brand_key

_LARGE = 10_000


@dataclass(frozen=True)
class Record:
    """Each field is an array, or a mapping of names to arrays."""

    def __post_init__(self) -> None:
        # Large tables are stored in half precision. Rounding now makes a saved copy act alike.
        for field in fields(self):
            object.__setattr__(self, field.name, _rounded(getattr(self, field.name)))

    def state(self, prefix: str) -> State:
        state: State = {}
        for field in fields(self):
            key, value = f"{prefix}.{field.name}", getattr(self, field.name)
            if isinstance(value, Mapping):
                state |= {f"{key}.{name}": _stored(array) for name, array in value.items()}
            else:
                state[key] = _stored(value)
        return state

    @classmethod
    def restored(cls, state: State, prefix: str) -> Self | None:
        if not (arrays := substate(state, prefix)):
            return None
        stored_fields = (
            f for f in fields(cls) if f.default_factory is MISSING or substate(arrays, f.name)
        )
        return cls(**{f.name: substate(arrays, f.name) or arrays[f.name] for f in stored_fields})

    @classmethod
    def numbered(cls, state: State, prefix: str) -> list[Self]:
        """Return the records that are stored under `prefix0`, `prefix1` and so on."""
        records: list[Self] = []
        while record := cls.restored(state, f"{prefix}{len(records)}"):
            records.append(record)
        return records


def isin_brands(names: Labels, others: Iterable[str]) -> Array:
    """Like `np.isin`, but comparing names by `brand_key`."""
    keys = {brand_key(name) for name in others}
    return np.array([brand_key(name) in keys for name in names], bool)


def substate(state: State, prefix: str) -> State:
    """Return the arrays whose keys start with `prefix` and a dot, with that start removed."""
    start = f"{prefix}."
    return {key.removeprefix(start): state[key] for key in sorted(state) if key.startswith(start)}


def _rounded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _rounded(value[name]) for name in sorted(value)}
    array = np.asarray(value)
    return _stored(array).astype(np.float32) if array.dtype.kind == "f" else array


def _stored(array: Array) -> Array:
    return array.astype(np.float16) if array.dtype.kind == "f" and array.size > _LARGE else array
