"""One picture's table: a row for each likely pair of a region and a brand."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from logocli import (
    UNKNOWN,
    Array,
    Features,
    Floats,
    Labels,
    Regions,
    at_one_place,
    box_areas,
    box_overlaps,
    brand_key,
)
from logocli_deep.backbones.embedding import EMBEDDING
from logocli_deep.columns import IS_UNION
from logocli_deep.record import isin_brands
from logocli_deep.scoring.lockups import unions
from logocli_deep.scoring.region_columns import objectness, region_columns, texts_of

_BRANDS_A_REGION = 2
_MIN_UNKNOWN_OBJECTNESS = 0.25
_FEW_BRANDS, _MANY_BRANDS = 8, 500
_BEST_AT_PLACE = (
    *("objectness", "logo_likeness", "legible", "name_share", "name_margin", "similarity"),
    *("name_lead", "exact"),
    *("distinctive", "artwork", "regression", "adapted", "match", "is_turned"),
)
_SHORT_OF_BEST = "objectness", "is_turned", "name_share", "similarity", "artwork", "regression"
_BEST_BY_OVERLAP = "adapted", "match"
_BEST_ELSEWHERE = "name_share", "similarity"
_WEAKER_PART = "name_share", "similarity", "regression"


class Cue(NamedTuple):
    """What one kind of evidence says of some `brands`, which may repeat.

    Attributes:
        strength: (regions, brands), above 0 where a pair is worth a row.
        columns: Arrays that broadcast to that shape. They are never negative; 0 is no evidence.
        region_columns: Further (regions,) columns.
        boxes: (regions, 4) where these brands' logos would be boxed, if that has been learned.
    """

    brands: Labels
    strength: Array
    columns: Mapping[str, Array]
    region_columns: Mapping[str, Array] = {}
    boxes: Array | None = None


@dataclass(frozen=True)
class Table:
    """Parallel rows.

    Attributes:
        pairs: Each row's region, or union of two, labelled with its brand.
        sources: The index of that region among the picture's. A union has that of its word.
        columns: (rows,) values by name. One that no evidence gave is all 0.
        together: (rows, rows) whether two rows are at one place.
        cosines: (regions, regions) between the embeddings of the picture's regions.
    """

    pairs: Regions
    sources: Array
    columns: Mapping[str, Array]
    together: Array
    cosines: Floats

    @property
    def same_brand(self) -> Array:
        """(rows, rows) whether two rows are of one brand."""
        numbers = np.unique(self.pairs.labels, return_inverse=True)[1]
        return numbers[:, None] == numbers


def build_table(regions: Regions, features: Features, cues: Sequence[Cue], unknown: bool) -> Table:
    """Pair each region with the brands that lead at its place and, if asked, with `UNKNOWN`."""
    count = len(regions)
    probabilities = objectness(regions)
    may_be_unknown = unknown & (probabilities > _MIN_UNKNOWN_OBJECTNESS)
    brands, by_brand, is_leading = _merge(cues, may_be_unknown)
    joined, words, others = unions(regions, probabilities, texts_of(features, count))
    first, second = (np.r_[np.arange(count), part] for part in (words, others))
    candidates = Regions.merge([regions, joined])
    together = at_one_place(candidates.outlines, candidates.outlines)
    leads_at_place = np.vstack([together[:count, :count] @ is_leading, is_leading[words]])
    rows, brand_numbers = np.nonzero(leads_at_place)
    labels, boxes, is_union = brands[brand_numbers], candidates.boxes[rows], rows >= count
    sources, parts = first[rows], np.stack([first[rows], second[rows]])

    by_region = region_columns(candidates, features.rows(first))
    columns = defaultdict[str, Array](lambda: np.zeros(len(rows), np.float32))
    columns |= {name: values[rows] for name, values in by_region.items()}
    columns |= {name: values[parts, brand_numbers].max(axis=0) for name, values in by_brand.items()}
    for name in filter(by_brand.__contains__, _WEAKER_PART):
        columns[f"weaker_{name}"] = by_brand[name][parts, brand_numbers].min(axis=0) * is_union
    # Two words may spell a name between them.
    columns["similarity"] = np.minimum(columns["similarity"] + columns["weaker_similarity"], 1)
    columns["other_legible"] = by_region["legible"][second[rows]] * is_union
    for cue in cues:
        columns |= {name: values[parts].max(axis=0) for name, values in cue.region_columns.items()}
        if cue.boxes is not None:
            is_learned = isin_brands(brands, cue.brands)[brand_numbers] & ~is_union
            boxes = np.where(is_learned[:, None], cue.boxes[sources], boxes)
    sought = len({brand for cue in cues for brand in cue.brands.tolist()})
    # A brand picked out by the user is likelier to be there than one of hundreds.
    prior = np.log(_MANY_BRANDS / np.clip(sought, _FEW_BRANDS, _MANY_BRANDS))
    columns["is_unknown"] = labels == UNKNOWN
    columns["class_prior"] = prior * (labels != UNKNOWN)
    mismatch = np.clip(2.4 - 4 * columns["similarity"], 0, 1)
    columns["spells_another"] = columns["legible"] * mismatch * columns["has_name"]

    pairs = Regions(boxes, candidates.scores[rows], labels, candidates[rows].data)
    between_rows = np.ix_(rows, rows)
    cosines = features[EMBEDDING] @ features[EMBEDDING].T
    table = Table(pairs, sources, columns, together[between_rows], cosines)
    overlaps = box_overlaps(candidates.outlines, candidates.outlines)[between_rows]
    columns |= _place_columns(table, overlaps)
    return table


def best_of(values: Array, weights: Array, floor: float = 0) -> Array:
    """Return (M,): the highest of (N,) values, each weighted by (M, N) towards the `floor`."""
    return (weights * (values - floor).astype(np.float32)).max(axis=1, initial=0) + floor


def _merge(cues: Sequence[Cue], may_be_unknown: Array) -> tuple[Labels, Mapping[str, Array], Array]:
    """Return the brands that lead anywhere, their (regions, brands) columns, and the leads."""
    leads = []
    for cue in cues:
        cutoff = np.sort(cue.strength, axis=1)[:, -_BRANDS_A_REGION:][:, :1]
        leads.append((cue.strength > 0) & (cue.strength >= cutoff))
    leaders = [cue.brands[lead.any(axis=0)].tolist() for cue, lead in zip(cues, leads, strict=True)]
    names = {brand_key(name): name for listed in leaders for name in listed}
    numbers = {key: number for number, key in enumerate(names)}
    brands = np.array([*names.values(), UNKNOWN], np.str_)
    shape = len(brands), len(may_be_unknown)
    merged = defaultdict[str, Array](lambda: np.zeros(shape, np.float32))
    for cue, lead in zip(cues, leads, strict=True):
        targets = np.array([numbers.get(brand_key(name), -1) for name in cue.brands.tolist()], int)
        for name, values in {**cue.columns, "": lead}.items():
            kept = np.broadcast_to(values, lead.shape)[:, targets >= 0].T.astype(np.float32)
            np.maximum.at(merged[name], targets[targets >= 0], kept)
    merged[""][-1] = may_be_unknown
    is_leading = merged.pop("").T > 0
    return brands, {name: values.T for name, values in merged.items()}, is_leading


def _place_columns(table: Table, row_overlaps: Array) -> dict[str, Array]:
    """Compare each row with the same brand's rows at its place, and elsewhere in the picture."""
    columns = table.columns
    # A union would carry one part's evidence over to the other's place.
    same_brand = table.same_brand & (~columns[IS_UNION] | np.eye(len(table.pairs), dtype=bool))
    at_place, overlaps = same_brand & table.together, same_brand * row_overlaps
    added = {f"place_{name}": best_of(columns[name], at_place, -5) for name in _BEST_AT_PLACE}
    added |= {f"less_{name}": added[f"place_{name}"] - columns[name] for name in _SHORT_OF_BEST}
    added |= {f"near_{name}": best_of(columns[name], overlaps**2) for name in _BEST_BY_OVERLAP}
    elsewhere = same_brand & ~at_place
    added |= {f"elsewhere_{name}": best_of(columns[name], elsewhere) for name in _BEST_ELSEWHERE}
    votes = at_place * scipy.special.expit(columns["objectness"]) ** 2
    votes /= votes.sum(axis=1, keepdims=True)
    log_areas = np.log(box_areas(table.pairs.outlines) + 1)
    sizes = np.clip(log_areas - votes @ log_areas, -2, 2)
    best_spelling = best_of(columns["similarity"], table.same_brand & table.together)
    return added | {
        "less_spelt": (best_spelling - columns["similarity"]) * (columns["similarity"] > 0),
        "in_union": best_of(
            table.pairs.scores * columns[IS_UNION], table.same_brand & table.together
        ),
        "smaller": np.maximum(-sizes, 0),
        "larger": np.maximum(sizes, 0),
        "agreement": (votes * overlaps).sum(axis=1),
    }
