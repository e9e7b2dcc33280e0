"""Build the file of each backbone: a space for artwork, and the embeddings of other logos."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import logocli
from canvas import Kind
from logocli import (
    Array,
    Brand,
    CachedDescriber,
    Parts,
    Photo,
    Regions,
    box_areas,
    box_overlaps,
    fit_logistic,
    unit,
)
from logocli_deep.backbones import spaces
from logocli_deep.backbones.embedding import EMBEDDING, Embedding
from logocli_deep.backbones.weights import DINO, SIGLIP
from logocli_deep.detector.proposer import HeadProposer
from logocli_deep.options import EmbeddingOptions
from logocli_deep.scoring.classifier import EvidenceClassifier
from logocli_deep.scoring.clues import BIAS
from logocli_deep.scoring.evidence.by_artwork import Artworks
from logocli_deep.scoring.evidence.rendering import embed_artwork
from logocli_deep.vectors import whitening
from marks import TESTED
from trial_views import TrialView

NEGATIVES, NEGATIVE_VIEWS = 120, 6
SHRINKAGE = 1.0
OTHER_LOGOS = 480
SHARDS = 12
MIN_LOGO_SIZE = 30


def read_views(data: Path, parts: Parts) -> list[TrialView]:
    """Return the training photos, and two shrunk copies of each that has a logo."""
    views = []
    for example in logocli.read_dataset([data / "flickr32/train", data / "no-logo/train"]).examples:
        photo = example.load()
        for scale in (1, 0.4, 0.2) if len(example.truth) else (1,):
            shrunk = Photo(photo.resized(round(photo.width * scale), round(photo.height * scale)))
            (extraction,) = logocli.extract(parts, [shrunk])
            views.append(
                TrialView("photo", extraction, example.truth.scaled(scale), Regions.empty(), [])
            )
    return [view for view in views if len(view.extraction.regions)]


def fit_space(views: list[TrialView], parts: Parts, measured: list[Path], icons: Path) -> Artworks:
    """The space learns nothing from the brands whose artwork it is `measured` on."""
    files = sorted(path for path in icons.glob("*.svg") if not path.stem.startswith(TESTED))
    files = files[:: len(files) // NEGATIVES][:NEGATIVES]
    drawn = [
        embed_artwork(logocli.read_artwork(file), CachedDescriber(parts), NEGATIVE_VIEWS)
        for file in files
    ]
    others = sorted(
        {brand for view in views for brand in view.truth.labels} - {file.stem for file in measured}
    )
    shown = np.vstack(
        [view.shows(np.array(others)) & _matches_truth(view)[:, None] for view in views]
    )
    embeddings = np.vstack([view.extraction.features[EMBEDDING] for view in views])
    real = [embeddings[rows] for rows in shown.T]
    groups = np.concatenate([np.full(len(rows), group) for group, rows in enumerate(drawn + real)])
    unmeasured = [view for view in views if set(view.truth.labels) <= set(others)]
    none = np.empty((0, embeddings.shape[1]), np.float32)
    space = Artworks(
        brands=np.array([], np.str_),
        weights={},
        vectors=none,
        whitening=whitening(np.vstack(drawn + real), groups, SHRINKAGE),
        photo_centre=np.vstack([view.extraction.features[EMBEDDING] for view in unmeasured]).mean(
            axis=0
        ),
        artwork_centre=np.vstack(drawn).mean(axis=0),
        negatives=none,
    )
    return replace(space, negatives=unit(np.array([space.summary(rows) for rows in drawn])))


def with_weights(
    space: Artworks, views: list[TrialView], parts: Parts, measured: list[Path]
) -> Artworks:
    trial = space.adding(
        [Brand(file.stem, [logocli.read_artwork(file)]) for file in measured],
        CachedDescriber(parts),
    )
    rows, targets = [], []
    for view in views:
        regions = view.extraction.regions
        observations = EvidenceClassifier().observe(view.extraction.features, regions)
        # Beside a labelled logo may be unlabelled ones.
        is_labelled = view.shows(view.truth.labels).any(axis=1) | (len(view.truth) == 0)
        clues = trial.clues(observations)
        table = np.stack(np.broadcast_arrays(*clues.values(), 1.0), axis=-1).astype(np.float32)
        rows.append(table[is_labelled].reshape(-1, len(clues) + 1))
        targets.append(view.shows(trial.brands)[is_labelled].ravel())
    weights = fit_logistic(np.vstack(rows), np.concatenate(targets), np.zeros(len(clues) + 1), 0.1)
    return replace(space, weights=dict(zip([*clues, BIAS], weights, strict=True)))


def embed_other_logos(scenes: Path, parts: Parts) -> Array:
    """Return the embeddings of invented marks from the head's scenes, in a random order."""
    rng = np.random.default_rng(0)
    embeddings = []
    for file in rng.permutation(np.array(sorted(scenes.glob("*.npz"))))[:SHARDS]:
        with np.load(file) as shard:
            pixels, boxes = shard["pixels"], shard["boxes"]
        boxes = boxes[(boxes[:, 5] == Kind.DRAWN) & (box_areas(boxes[:, 1:5]) > MIN_LOGO_SIZE**2)]
        for scene, *box, _ in rng.permutation(boxes)[: OTHER_LOGOS // SHARDS]:
            (features,) = parts.blocks([Photo(pixels[int(scene)])], [Regions([box])])
            embeddings.append(features[EMBEDDING])
    return rng.permutation(np.vstack(embeddings)).astype(np.float16)


def _matches_truth(view: TrialView) -> Array:
    return (
        box_overlaps(view.extraction.regions.boxes, view.truth.boxes).max(axis=1, initial=0) > 0.5
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds flickr32, no-logo and marks")
    parser.add_argument("icons", type=Path, help="the icons folder of npm's simple-icons")
    parser.add_argument("scenes", type=Path, help="what cache_scenes.py wrote")
    args = parser.parse_args()
    measured = sorted((args.data / "marks").glob("*.svg"))
    for backbone in (SIGLIP, DINO):
        embedding = Embedding(EmbeddingOptions(backbone=backbone))
        parts = Parts(HeadProposer(), (embedding,), EvidenceClassifier())
        for part in parts:
            part.prepare()
        views = read_views(args.data, parts)
        space = with_weights(fit_space(views, parts, measured, args.icons), views, parts, measured)
        arrays = {"other_logos": embed_other_logos(args.scenes, parts), **space.state(space.key)}
        np.savez(spaces.space_file(backbone), allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
