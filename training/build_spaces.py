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
from logocli_deep.detector.proposer import LogoProposer
from logocli_deep.options import EmbeddingOptions
from logocli_deep.scoring.classifier import EvidenceClassifier
from logocli_deep.scoring.evidence.by_artwork import Artworks
from logocli_deep.scoring.evidence.rendering import embed_artwork
from logocli_deep.vectors import whitening
from marks import TESTED
from pictures import read_pictures
from trial_views import TrialView, Truth

NEGATIVES, NEGATIVE_VIEWS = 120, 6
SHRINKAGE = 1.0
OTHER_LOGOS = 480
MIN_LOGO_SIZE = 30


def read_views(data: Path, parts: Parts) -> list[TrialView]:
    """Return the training photos, and two shrunk copies of each that has a logo."""
    views = []
    for example in logocli.read_dataset([data / "flickr32/train", data / "no-logo/train"]).examples:
        photo = example.load()
        for scale in (1, 0.4, 0.2) if len(example.truth) else (1,):
            shrunk = Photo(photo.resized(round(photo.width * scale), round(photo.height * scale)))
            (extraction,) = logocli.extract(parts, [shrunk])
            views.append(TrialView("photo", extraction, Truth(example.truth.scaled(scale))))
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
        {brand for view in views for brand in view.truth.logos.labels}
        - {file.stem for file in measured}
    )
    shown = np.vstack(
        [view.shows(np.array(others)) & _matches_truth(view)[:, None] for view in views]
    )
    embeddings = np.vstack([view.extraction.features[EMBEDDING] for view in views])
    real = [embeddings[rows] for rows in shown.T]
    groups = np.concatenate([np.full(len(rows), group) for group, rows in enumerate(drawn + real)])
    unmeasured = [view for view in views if set(view.truth.logos.labels) <= set(others)]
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
        logos = view.truth.logos
        # Beside a labelled logo may be unlabelled ones.
        is_labelled = view.shows(logos.labels).any(axis=1) | (len(logos) == 0)
        terms = {**trial.similarities(view.extraction.features[EMBEDDING]), "bias": np.ones(1)}
        table = np.stack(np.broadcast_arrays(*terms.values()), axis=-1).astype(np.float32)
        rows.append(table[is_labelled].reshape(-1, len(terms)))
        targets.append(view.shows(trial.brands)[is_labelled].ravel())
    weights = fit_logistic(np.vstack(rows), np.concatenate(targets), np.zeros(len(terms)), 0.1)
    return replace(space, weights=dict(zip(terms, weights, strict=True)))


def embed_other_logos(pictures: Path, parts: Parts) -> Array:
    """Return the embeddings of invented marks, each from another of the proposer's scenes."""
    rng = np.random.default_rng(0)
    embeddings: list[Array] = []
    for scene in read_pictures(pictures, "scene"):
        boxes = scene.table[scene.table[:, 4] == Kind.DRAWN, :4]
        boxes = boxes[box_areas(boxes) > MIN_LOGO_SIZE**2]
        if len(boxes) and len(embeddings) < OTHER_LOGOS:
            (features,) = parts.blocks([Photo(scene.pixels)], [Regions([rng.choice(boxes)])])
            embeddings.append(features[EMBEDDING])
    return np.vstack(embeddings).astype(np.float16)


def _matches_truth(view: TrialView) -> Array:
    return (
        box_overlaps(view.extraction.regions.boxes, view.truth.logos.boxes).max(axis=1, initial=0)
        > 0.5
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds flickr32, no-logo and marks")
    parser.add_argument("icons", type=Path, help="the icons folder of npm's simple-icons")
    parser.add_argument("pictures", type=Path, help="what cache_pictures.py wrote")
    args = parser.parse_args()
    measured = sorted((args.data / "marks").glob("*.svg"))
    for backbone in (SIGLIP, DINO):
        embedding = Embedding(EmbeddingOptions(backbone=backbone))
        parts = Parts(LogoProposer(), (embedding,), EvidenceClassifier())
        for part in parts:
            part.prepare()
        views = read_views(args.data, parts)
        space = with_weights(fit_space(views, parts, measured, args.icons), views, parts, measured)
        arrays = {"other_logos": embed_other_logos(args.pictures, parts), **space.state(space.key)}
        np.savez(spaces.space_file(backbone), allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
