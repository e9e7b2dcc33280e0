"""The slow half of the pipeline, which does not depend on the brands that are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from logocli._base import Features, Photo, Regions
from logocli._pipeline.binary_hashes import PhotoHashes, hashes_key
from logocli._plugins import Parts, Round, hashed, hashed_arrays
from logocli._store.packing import regions_as_arrays, regions_from_arrays
from logocli._store.store import Arrays, Store, photo_entry, photo_key


@dataclass(frozen=True)
class Extraction:
    """One photo's regions and their features: all that is needed of it from here on."""

    regions: Regions
    features: Features
    width: int
    height: int


def extract(
    parts: Parts,
    photos: Sequence[Photo],
    regions: Sequence[Regions] | None = None,
    *,
    cache: Store | None = None,
) -> list[Extraction]:
    """Propose and describe the regions of each photo. Plugins that can batch photos get them all.

    Args:
        parts: Fitted and prepared plugins.
        regions: For each photo, regions to describe in place of the proposers'.
        cache: What `open_store` gives. Only what it lacks is computed, and that is added to it.
    """
    cache = cache or Store()
    proposed = propose_in_rounds(parts.rounds, photos, cache) if regions is None else [regions]
    described = [_describe(parts, photos, round_regions, cache) for round_regions in proposed]
    extractions = []
    for index, photo in enumerate(photos):
        photo_regions = [round_regions[index] for round_regions in proposed]
        photo_features = [round_features[index] for round_features in described]
        if regions is None and cache.keeps_entries:
            _store_hashes(parts, photo, photo_features[0], cache)
        filled = [features for features in photo_features if features]
        features = Features.merge(filled) if filled else Features({})
        extractions.append(
            Extraction(Regions.merge(photo_regions), features, photo.width, photo.height)
        )
    return extractions


def propose_in_rounds(
    rounds: Sequence[Round], photos: Sequence[Photo], cache: Store
) -> list[list[Regions]]:
    """The first half of `extract`. Return each round's regions in each photo."""
    proposed: list[list[Regions]] = []

    def compute(current: Round, missing: list[int]) -> list[Arrays]:
        earlier = [Regions.merge(regions[index] for regions in proposed) for index in missing]
        added = current.propose([photos[index] for index in missing], earlier)
        return [regions_as_arrays(regions) for regions in added]

    for current in rounds:
        stored = cache.memoize(photos, lambda _: current.key, partial(compute, current))  # noqa: B023
        proposed.append([regions_from_arrays(arrays) for arrays in stored])
    return proposed


def _describe(
    parts: Parts, photos: Sequence[Photo], regions: Sequence[Regions], cache: Store
) -> list[Features]:
    """Return each photo's blocks; none for a photo without regions."""
    pairs = [pair for pair in zip(photos, regions, strict=True) if len(pair[1])]

    def key_of(index: int) -> bytes:
        return hashed(parts.features_key, hashed_arrays(regions_as_arrays(pairs[index][1])))

    def compute(missing: list[int]) -> list[Features]:
        return parts.blocks([pairs[i][0] for i in missing], [pairs[i][1] for i in missing])

    described = iter(cache.memoize([photo for photo, _ in pairs], key_of, compute) if pairs else ())
    return [Features(next(described) if len(photo_regions) else {}) for photo_regions in regions]


def _store_hashes(parts: Parts, photo: Photo, features: Features, cache: Store) -> None:
    """Index the first round's regions for `search`."""
    key = photo_key(photo, hashes_key(parts))
    if cache.get(key) is None:
        cache.put(photo_entry(photo, key, PhotoHashes.of(parts, features).encode()))
