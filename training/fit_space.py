"""Fitting what is known of a backbone: a space for artwork, and the looks of other logos."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import logocli
from logocli import Parts, Photo, Regions, box_areas
from logocli_deep.scoring.evidence.by_artwork import Artworks
from logocli_deep.backbones.embedding import split
from logocli_deep.scoring.evidence.rendering import describe_artwork
from logocli_deep.vectors import unit, whitening
from marks import TESTED
from scenes import DRAWN
from trial_views import TrialView, fit_weights

STRANGERS, STRANGER_VIEWS = 120, 6
SHRINKAGE = 1.0
OTHER_LOGOS, SHARDS, LEGIBLE = 480, 12, 30


def fit_artworks(views: list[TrialView], parts: Parts, marks: Path, icons: Path) -> Artworks:
    files = sorted(path for path in icons.glob("*.svg") if not path.stem.startswith(tuple(TESTED)))
    files = files[:: len(files) // STRANGERS][:STRANGERS]
    drawn = [
        split(describe_artwork(logocli.read_artwork(file), parts, STRANGER_VIEWS))[0]
        for file in files
    ]
    # The space learns nothing from the brands whose artwork it is measured on.
    measured = sorted(marks.glob("*.svg"))
    others = sorted({b for view in views for b in view.truth.labels} - {m.stem for m in measured})
    shown = np.vstack([view.shows(others) & (view.overlaps > 0.5)[:, None] for view in views])
    looks = np.vstack([view.looks for view in views])
    real = [looks[rows] for rows in shown.T]
    groups = np.concatenate([np.full(len(rows), i) for i, rows in enumerate(drawn + real)])
    unmeasured = [view.looks for view in views if set(view.truth.labels) <= set(others)]
    none = np.empty((0, looks.shape[1]), np.float32)
    space = Artworks(
        brands=np.array([], np.str_),
        vectors=none,
        whitening=whitening(np.vstack(drawn + real), groups, SHRINKAGE),
        photo_centre=np.vstack(unmeasured).mean(axis=0),
        artwork_centre=np.vstack(drawn).mean(axis=0),
        strangers=none,
        weights=np.zeros(0),
    )
    strangers = unit(np.array([space.summary(rows) for rows in drawn]))
    trial = space = replace(space, strangers=strangers)
    for file in measured:
        trial = trial.adding(file.stem, logocli.read_artwork(file), parts)
    weights = fit_weights(
        [trial.clues(view.looks[view.settled]) for view in views],
        [view.shows(trial.brands)[view.settled] for view in views],
    )
    return replace(space, weights=weights)


def describe_other_logos(scenes: Path, parts: Parts) -> np.ndarray:
    """Return the looks of invented marks from the head's scenes, in a random order."""
    rng, looks = np.random.default_rng(0), []
    for file in rng.permutation(sorted(scenes.glob("*.npz")))[:SHARDS]:
        with np.load(file) as shard:
            pixels, boxes = shard["pixels"], shard["boxes"]
        boxes = boxes[(boxes[:, 5] == DRAWN) & (box_areas(boxes[:, 1:5]) > LEGIBLE**2)]
        for scene, *box, _ in rng.permutation(boxes)[: OTHER_LOGOS // SHARDS]:
            looks.append(split(parts.describe(Photo(pixels[int(scene)]), Regions([box])))[0][0])
    return rng.permutation(looks).astype(np.float16)
