"""Regions and features of training views, kept on disk wherever no learning can change them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from logocli._base.arrays import Array, Floats
from logocli._base.example import Example
from logocli._base.photo import Photo
from logocli._base.regions import Regions
from logocli._formats.outputs import replacing
from logocli._plugins.contract import Parts

# A view with this few regions has them all described at once, since most will be asked for.
_FEW_REGIONS = 64


@dataclass(frozen=True)
class Store:
    """A folder of computed arrays. With `keep_all`, every region's features go in it."""

    folder: Path
    keep_all: bool

    def remembered(self, key: str, compute: Callable[[], Array]) -> Array:
        path = self.folder / f"{key}.npy"
        if path.exists():
            return np.load(path)
        array = compute()
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.save(file, array)
        return array


@dataclass(frozen=True)
class Scan:
    """One view under given parts. Its photo is drawn only if something must be computed."""

    view: Example
    key: str
    parts: Parts
    store: Store

    @cached_property
    def photo(self) -> Photo:
        return self.view.load()

    @cached_property
    def regions(self) -> Regions:
        if self.parts.proposer.learns:
            return self._propose()
        table = self.store.remembered(f"{self.key}-regions", lambda: _as_table(self._propose()))
        return Regions(table["boxes"], table["scores"], table["labels"])

    def features(self, rows: Array | slice = slice(None)) -> Floats:
        """Return the features of some of the proposed regions."""
        if is_fixed(self.parts) and (self.store.keep_all or len(self.regions) <= _FEW_REGIONS):
            key = f"{self.key}-features"
            return self.store.remembered(key, lambda: self.describe(self.regions))[rows]
        return self.describe(self.regions[rows])

    def describe(self, regions: Regions) -> Floats:
        return self.parts.describe(self.photo, regions)

    def _propose(self) -> Regions:
        return self.parts.proposer.propose(self.photo).clipped(self.view.width, self.view.height)


def is_fixed(parts: Parts) -> bool:
    """Return whether regions and features are the same whatever the training photos."""
    return not any(stage.learns for stage in (parts.proposer, *parts.features))


def _as_table(regions: Regions) -> Array:
    columns = [("boxes", "f4", 4), ("scores", "f4"), ("labels", regions.labels.dtype)]
    table = np.empty(len(regions), columns)
    table["boxes"], table["scores"], table["labels"] = regions.boxes, regions.scores, regions.labels
    return table
