"""Dataclasses of arrays that go into a plugin's state."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from logocli import Array, Labels, State, brand_key

_LARGE = 10_000


@dataclass(frozen=True)
class Record:
    def __post_init__(self) -> None:
        # Large tables are stored in half precision. Rounding now makes a saved copy act alike.
        for field in fields(self):
            value = np.asarray(getattr(self, field.name))
            if value.dtype.kind == "f":
                object.__setattr__(self, field.name, _stored(value).astype(np.float32))

    def state(self, prefix: str) -> State:
        return {f"{prefix}.{f.name}": _stored(getattr(self, f.name)) for f in fields(self)}

    @classmethod
    def restored(cls, state: State, prefix: str) -> Self | None:
        if not any(key.startswith(f"{prefix}.") for key in state):
            return None
        return cls(**{field.name: state[f"{prefix}.{field.name}"] for field in fields(cls)})


def among(names: Labels, others: Iterable[str]) -> Array:
    """Return which of `names` are also in `others`, however they are spelt."""
    keys = {brand_key(name) for name in others}
    return np.array([brand_key(name) in keys for name in names], bool)


def _stored(array: Array) -> Array:
    return array.astype(np.float16) if array.dtype.kind == "f" and array.size > _LARGE else array
