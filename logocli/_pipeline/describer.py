"""Describing names and artwork for a classifier."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from logocli._base import Features, Photo, Regions
from logocli._pipeline.extraction import extract
from logocli._plugins import Feature, Parts, hashed
from logocli._store.packing import pack, unpack
from logocli._store.store import Entry, Store


@dataclass(frozen=True)
class CachedDescriber:
    """The `Describer` of some parts. It computes only what the `cache` lacks."""

    parts: Parts
    cache: Store = field(default_factory=Store)

    @property
    def features(self) -> Sequence[Feature]:
        return self.parts.for_naming.features

    def describe(self, photo: Photo, regions: Regions) -> Any:
        (extraction,) = extract(self.parts.for_naming, [photo], [regions], cache=self.cache)
        return self.parts.for_classifier(extraction.features)

    def describe_text(self, texts: Iterable[str]) -> Any:
        placed = self._text_blocks(list(texts))
        blocks = self.parts.for_naming.block_names
        # A classifier that takes all the blocks as one row needs text in each of them.
        is_enough = len(placed) >= (1 if self.parts.classifier.reads else len(blocks))
        return self.parts.for_classifier(placed) if is_enough else None

    def _text_blocks(self, texts: list[str]) -> Features:
        if not (texts and self.cache.keeps_entries):
            return self.parts.text_blocks(texts)
        keys = {text: hashed("text", self.parts.for_naming.features_key, text) for text in texts}
        stored = self.cache.get_many(list(keys.values()))
        if missing := [text for text, key in keys.items() if key not in stored]:
            placed = self.parts.text_blocks(missing)
            new = {keys[text]: pack(placed.rows([row])) for row, text in enumerate(missing)}
            self.cache.put(*(Entry(key, value) for key, value in new.items()))
            stored |= new
        return Features.merge([Features(unpack(stored[keys[text]])) for text in texts])
