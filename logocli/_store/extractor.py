"""`extract`, through the store."""

from collections.abc import Sequence
from functools import partial

from logocli._base.arrays import Array
from logocli._base.features import Features
from logocli._base.photo import Photo
from logocli._base.regions import Regions
from logocli._pipeline.extraction import Extraction
from logocli._plugins.contract import Proposer
from logocli._plugins.parts import Parts, added_proposals, in_rounds
from logocli._store.database import Row, Table
from logocli._store.identity import hashed, hashed_arrays, identity
from logocli._store.packing import regions_as_arrays, regions_from_arrays
from logocli._store.picture import Content, Picture
from logocli._store.sketches import Sketch


class Proposals:
    """Gives the regions of each of `in_rounds(proposers)`, and computes only what the store lacks.

    The rounds are kept apart, so a trained model shares all but its own regions with the model that
    it started from. Prepare the plugins first.
    """

    def __init__(self, proposers: Sequence[Proposer]) -> None:
        self._rounds, self.keys = in_rounds(proposers), list[bytes]()
        for own in self._rounds:
            self.keys.append(hashed(*self.keys[-1:], identity(own)))

    def __call__(self, picture: Picture) -> list[Regions]:
        found: list[Regions] = []
        for proposers, key in zip(self._rounds, self.keys, strict=True):
            compute = partial(_proposed, proposers, Regions.merge(found))
            found.append(regions_from_arrays(picture.remembered(key, compute)))
        return found


class Extractor:
    """Gives what `logocli.extract` does, in the same way."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self.propose = parts, Proposals(parts.proposers)
        self._features = identity(parts.features)
        self._sketches = hashed(*self.propose.keys[:1], self._features)

    def __call__(self, picture: Picture) -> Extraction:
        proposed, (_, width, height) = self.propose(picture), picture.content
        rounds = [Extraction(own, self.describe(picture, own), width, height) for own in proposed]
        key = self.sketch_key(picture.content)
        if rounds and picture.store.get(Table.SKETCHES, key) is None:
            sketch = Sketch.of(self.parts, rounds[0]).encode()
            picture.store.put(Row(Table.SKETCHES, key, sketch, picture.content.digest))
        return Extraction.merge(rounds, width, height)

    def describe(self, picture: Picture, regions: Regions) -> Features:
        if not len(regions):
            return Features({})
        key = hashed(self._features, hashed_arrays(regions_as_arrays(regions)))
        return Features(picture.remembered(key, lambda photo: self.parts.blocks(photo, regions)))

    def sketch_key(self, content: Content) -> bytes:
        return content.digest + self._sketches


def _proposed(proposers: Sequence[Proposer], earlier: Regions, photo: Photo) -> dict[str, Array]:
    return regions_as_arrays(added_proposals(proposers, photo, earlier))
