"""Regions and features of training views, kept on disk wherever no learning can change them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from logocli._base.arrays import Array
from logocli._base.example import Example
from logocli._base.features import Features
from logocli._base.photo import Photo
from logocli._base.regions import Regions
from logocli._formats.outputs import replacing
from logocli._pipeline.extraction import Extraction, extract
from logocli._plugins.parts import Parts

# A view with this few regions has them all described at once, since most will be asked for.
_FEW_REGIONS = 64


@dataclass(frozen=True)
class Store:
    """A folder of computed arrays. With `keep_all`, every region's features go in it."""

    folder: Path
    keep_all: bool

    def remembered(self, key: str, compute: Callable[[], Mapping[str, Array]]) -> dict[str, Array]:
        """Return named columns of one length, computed only the first time."""
        path = self.folder / f"{key}.npy"
        if path.exists():
            table = np.load(path)
            return {name: np.ascontiguousarray(table[name]) for name in table.dtype.names or ()}
        columns = dict(compute())
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.save(file, _as_table(columns))
        return columns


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
        if any(proposer.learns for proposer in self.parts.proposers):
            return self.parts.propose(self.photo)
        columns = self.store.remembered(f"{self.key}-regions", self._proposed_columns)
        return Regions(columns.pop("boxes"), columns.pop("scores"), columns.pop("labels"), columns)

    def features(self, rows: Array | slice = slice(None)) -> Features:
        """Return the features of some of the proposed regions."""
        if is_fixed(self.parts) and (self.store.keep_all or len(self.regions) <= _FEW_REGIONS):
            key = f"{self.key}-features"
            blocks = self.store.remembered(key, lambda: self.describe(self.regions))
            return Features(blocks).rows(rows)
        return self.describe(self.regions[rows])

    def extraction(self) -> Extraction:
        return Extraction(self.regions, self.features(), self.view.width, self.view.height)

    def describe(self, regions: Regions) -> Features:
        return extract(self.parts, [self.photo], [regions])[0].features

    def _proposed_columns(self) -> dict[str, Array]:
        found = self.parts.propose(self.photo)
        return {"boxes": found.boxes, "scores": found.scores, "labels": found.labels, **found.data}


def is_fixed(parts: Parts) -> bool:
    """Return whether regions and features are the same whatever the training photos."""
    return not any(stage.learns for stage in (*parts.proposers, *parts.features))


def _as_table(columns: Mapping[str, Array]) -> Array:
    count = max(map(len, columns.values()), default=0)
    table = np.empty(count, [(name, own.dtype, own.shape[1:]) for name, own in columns.items()])
    for name, column in columns.items():
        table[name] = column
    return table
