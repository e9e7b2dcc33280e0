"""What the results say of a logo beside its brand: how it looks, and what it is on."""

import numpy as np

from logocli._base import APPEARANCE, ASSET, Array, Features, Labels, Regions, box_overlaps
from logocli._pipeline.appearance_hashes import appearance_hashes
from logocli._pipeline.extraction import Extraction
from logocli._plugins import Parts


def with_logo_columns(logos: Regions, parts: Parts, extraction: Extraction) -> Regions:
    """Give each logo in a photo the hash and the asset of the region that it overlaps most."""
    if not len(logos):
        return logos
    nearest = box_overlaps(logos.outlines, extraction.regions.outlines).argmax(axis=1)
    features, regions = extraction.features.rows(nearest), extraction.regions[nearest]
    assets = likeliest_assets(parts, features, regions, np.arange(len(logos)))
    columns = {APPEARANCE: appearance_hashes(parts, features)}
    return logos.with_columns(columns | ({ASSET: assets} if any(assets) else {}))


def likeliest_assets(parts: Parts, features: Features, views: Regions, logos: Array) -> Labels:
    """Return the asset of each logo, by all its views; an empty text if no feature can tell.

    Args:
        logos: For each view, the number of its logo. Each number from 0 up has a view.
    """
    recogniser = parts.asset_recogniser
    probabilities = recogniser.recognise_assets(features, views) if recogniser else {}
    if not probabilities:
        return np.zeros(logos.max() + 1, np.str_)
    sums = [np.bincount(logos, values) for values in probabilities.values()]
    return np.array(list(probabilities))[np.argmax(sums, axis=0)]
