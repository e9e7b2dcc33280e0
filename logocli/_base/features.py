"""What the features make of some regions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

import numpy as np

from logocli._base.arrays import Array, Floats


class Features(Mapping[str, Array]):
    """Named blocks, each with one row for each region: (N, D) numbers, or (N,) text."""

    def __init__(self, blocks: Mapping[str, Array]) -> None:
        self._blocks = {name: _typed(np.asarray(rows)) for name, rows in blocks.items()}
        if len({len(rows) for rows in self._blocks.values()}) > 1:
            raise ValueError("every block must have one row for each region")

    @classmethod
    def merge(cls, parts: Sequence["Features"]) -> Self:
        """Return the rows of all `parts`, which have the same blocks, in order."""
        return cls({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})

    def __getitem__(self, name: str) -> Array:
        return self._blocks[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._blocks)

    def __len__(self) -> int:
        return len(self._blocks)

    def rows(self, index: slice | Sequence[int] | Array) -> Self:
        """Return some rows of every block."""
        return type(self)({name: rows[index] for name, rows in self.items()})

    def only(self, names: Iterable[str]) -> Self:
        """Return those of these blocks that it has."""
        return type(self)({name: self[name] for name in names if name in self})

    def joined(self) -> Floats:
        """Return the blocks of numbers side by side."""
        numeric = [rows for rows in self.values() if rows.dtype.kind == "f"]
        if not numeric:
            return np.empty((0, 0), np.float32)
        return numeric[0] if len(numeric) == 1 else np.hstack(numeric)


def _typed(rows: Array) -> Array:
    return rows if rows.dtype.kind == "U" else rows.astype(np.float32, copy=False)
