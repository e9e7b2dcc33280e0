"""Learning each brand's score map with a linear SVM.

The paper asks three things of the score (section 4.1): that the logo's own box scores highest,
that a larger one scores less, and that boxes elsewhere score less still. Each is a kind of
`Row`. Hard negative mining adds the boxes that violate them.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from logocli import Example, Floats, LogocliError, TrainingSet, box_overlaps
from logocli_ess.grids import photo_grids
from logocli_ess.logo_grids import LOGO_SIDES, LogoGrid, inside, logo_grids
from logocli_ess.options import EssOptions
from logocli_ess.pyramid import cell_count, on_grid
from logocli_ess.scorer import Codes, Hit, Scorer, encode
from logocli_ess.svm import fit_svms
from logocli_ess.word_training import train_words
from logocli_ess.words import Words

# The SVMs' rows and their length both grow with the brands: about 2 GB at this limit.
_MAX_BRANDS = 200
_LOGOS_PER_BRAND = 60
_PHOTOS_PER_ROUND = 80
_RANDOM_BOXES = 20
_JITTERED_BOXES = 4
_BATCH = 32
_EVERY_BRAND = -1
# These bring the pooled sums and the bias to similar magnitudes.
_FEATURE_SCALE = 0.1
_BIAS_SCALE = 2
_LOGO_COST = 5.0


class Row(NamedTuple):
    """An SVM training example.

    Attributes:
        kind: `positive` should score above 1, and `negative` below -1. `ranking` is a logo's
            values minus those of a jittered box, and should score above 1 without the bias.
    """

    kind: str
    brand: int
    values: Floats


def train_scorer(data: TrainingSet, options: EssOptions) -> Scorer:
    if len(data.brands) > _MAX_BRANDS:
        raise LogocliError(
            f"The proposer 'ess' learns at most {_MAX_BRANDS} brands, and the labels have "
            f"{len(data.brands)}. Train a model for each part of them, or use another method."
        )
    logos = _read_logos(data, options)
    words = train_words(data, logos, options) if options.encoding == "words" else None

    rng = np.random.default_rng(data.seed)
    rows: list[Row] = []
    for brand_index, brand in enumerate(data.brands):
        brand_logos = [logo for logo in logos if logo.brand == brand]
        for index in rng.permutation(len(brand_logos))[:_LOGOS_PER_BRAND]:
            rows += _logo_rows(brand_logos[index], brand_index, words, options.levels, rng)

    scorer = None
    for _ in range(options.rounds + 1):
        chosen = rng.permutation(len(data.examples))[: _PHOTOS_PER_ROUND // (1 if scorer else 2)]
        miner = partial(_mine_negatives, words, scorer, data.brands, options, data.seed)
        for found in data.map(miner, [data.examples[n] for n in chosen], "Finding negatives"):
            rows += found
        scorer = _fit(rows, words, len(data.brands), options, data.seed)
    assert scorer
    return scorer


def _read_logos(data: TrainingSet, options: EssOptions) -> list[LogoGrid]:
    augmented_brands = {brand for view in data.closeups for brand in view.truth.labels.tolist()}
    unaugmented = [
        photo for photo in data.examples if not augmented_brands.issuperset(photo.truth.labels)
    ]
    views = [*data.closeups, *unaugmented]
    batches = [(start, views[start : start + _BATCH]) for start in range(0, len(views), _BATCH)]
    read = data.map(partial(_read_batch, options, data.seed), batches, "Reading logos")
    return [logo for logos in read for logo in logos]


def _read_batch(
    options: EssOptions, seed: int, batch: tuple[int, Sequence[Example]]
) -> list[LogoGrid]:
    rng = np.random.default_rng([seed, batch[0]])
    return [logo for view in batch[1] for logo in logo_grids(view, options, rng)]


def _logo_rows(
    logo: LogoGrid, brand: int, words: Words | None, levels: int, rng: np.random.Generator
) -> Iterator[Row]:
    codes = encode(logo.grid, words)
    box = on_grid(logo.box, codes.shape)
    pooled = codes.pooled(box, levels)
    yield Row("positive", brand, pooled)
    sides = np.tile(logo.box[2:] - logo.box[:2], 2)
    for _ in range(_JITTERED_BOXES):
        jitter = rng.normal(0, 0.35, 4) * (rng.random(4) < 0.6)
        jittered = on_grid(logo.box + sides * jitter, codes.shape)
        if box_overlaps(np.array([jittered]), np.array([box]))[0, 0] < 0.75:
            yield Row("ranking", brand, pooled - codes.pooled(jittered, levels))


def _mine_negatives(
    words: Words | None,
    scorer: Scorer | None,
    brands: Sequence[str],
    options: EssOptions,
    seed: int,
    photo: Example,
) -> list[Row]:
    """Return the scorer's false positives in a photo or, without a scorer, random background."""
    grids = list(photo_grids(photo.load(), options))
    encoded = [encode(grid, words) for grid in grids]
    hits = scorer.search(encoded, options) if scorer else _random_hits(encoded, seed)
    rows = []
    for _, brand, scale, box in hits:
        of_brand = photo.truth.labels == brands[brand]
        logos = photo.truth.boxes[of_brand | (brand == _EVERY_BRAND)]
        covered = inside(encoded[scale].shape, grids[scale].to_cells(logos))
        if not covered[box[1] : box[3], box[0] : box[2]].any():
            rows.append(Row("negative", brand, encoded[scale].pooled(box, options.levels)))
    return rows


def _random_hits(encoded: Sequence[Codes], seed: int) -> Iterator[Hit]:
    rng = np.random.default_rng([seed, *(len(codes.indices) for codes in encoded)])
    for scale in rng.integers(len(encoded), size=_RANDOM_BOXES).tolist():
        shape = encoded[scale].shape
        centre = rng.random(2) * shape[::-1]
        half = rng.uniform(1, LOGO_SIDES[1], 2)
        yield Hit(0, _EVERY_BRAND, scale, on_grid(np.append(centre - half, centre + half), shape))


def _fit(
    rows: Sequence[Row], words: Words | None, brands: int, options: EssOptions, seed: int
) -> Scorer:
    kinds = np.array([row.kind for row in rows])[:, None]
    of_brand = np.array([row.brand for row in rows])[:, None] == np.arange(brands)
    for_every_brand = np.array([row.brand == _EVERY_BRAND for row in rows])[:, None]
    signs = np.select(
        [kinds == "positive", kinds == "ranking"],
        [np.where(of_brand, 1, -1), of_brand],
        np.where(of_brand | for_every_brand, -1, 0),
    )
    costs = options.cost * np.where((kinds == "positive") & of_brand, _LOGO_COST, 1)
    values = np.array([row.values for row in rows]) * np.float32(_FEATURE_SCALE)
    fitted = fit_svms(values, signs, costs, _BIAS_SCALE * (kinds[:, 0] != "ranking"), seed)
    weights = fitted[:, :-2].reshape(brands, cell_count(options.levels), -1) * _FEATURE_SCALE
    return Scorer(
        words, weights, fitted[:, -2] * _FEATURE_SCALE / options.levels, _BIAS_SCALE * fitted[:, -1]
    )
