"""Trials of `logocli train`, which show the scorer what labelled boxes and their proposers say."""

import csv
import pickle
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import NoReturn

import logocli
from broadcast_frames import unlabelled_frames
from logocli import AugmentedPhoto, Extraction, Model, Regions, Trainer
from logocli_deep import METHOD
from logocli_deep.scoring.classifier import EvidenceClassifier
from logocli_deep.training import cross_fit
from real_photos import labelled_examples, tightened
from trial_views import TrialView, Truth, sample_by_brand

_PHOTOS_A_BRAND = 7
# Two matches from a fixed camera, and one from a moving one.
_MATCHES = {"tennis": [[1, 2, 3, 13], [7, 9, 10, 11]], "football": [[13, 14, 15]]}


class _SampledError(Exception):
    """Stops a training once its samples are drawn."""


def read_trials(data: Path, start: Model, folder: Path) -> list[TrialView]:
    """Return the views of each trial. They are kept in `folder`, so that a stopped run goes on."""
    frames = {
        frame.path.name: frame for held in (0, 1) for frame in unlabelled_frames(data, bool(held))
    }
    photos = sample_by_brand(labelled_examples(data, held_out=True), _PHOTOS_A_BRAND)
    trials = {"photo-0": {Path(example.source): tightened(example) for example in photos}}
    for sport, matches in _MATCHES.items():
        for numbers in matches:
            chosen = [frames[f"{sport}-{number:02}.jpg"] for number in numbers]
            trials[f"frame-{sport}-{numbers[0]}"] = {frame.path: frame.logos for frame in chosen}
    views = []
    for name, logos in trials.items():
        if not (file := folder / f"trial-{name}.pickle").exists():
            labels = _write_labels(file.with_suffix(".csv"), logos)
            file.write_bytes(pickle.dumps(_try_training(labels, start, name.partition("-")[0])))
        views += pickle.loads(file.read_bytes())
    return views


def _write_labels(path: Path, logos: dict[Path, Regions]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["file", "brand", "xmin", "ymin", "xmax", "ymax"])
        for photo, truth in logos.items():
            rows = zip(truth.labels, truth.boxes.tolist(), strict=True)
            writer.writerows([photo.resolve(), brand, *box] for brand, box in rows)
    return path


def _try_training(labels: Path, start: Model, kind: str) -> list[TrialView]:
    views = []

    def sample_only(trainer: Trainer, photos: Sequence[AugmentedPhoto]) -> NoReturn:
        parts, _, table = cross_fit(trainer, photos)
        assert isinstance(parts.classifier, EvidenceClassifier)
        _, trials = parts.classifier.copy().cross_fit(table.samples(photos))
        for (_, regions, features, truth), cue, learned in trials:
            if set(truth.labels) <= set(learned) or kind == "frame":
                known = Truth(truth, ignored=truth[[x not in learned for x in truth.labels]])
                views.append(TrialView(kind, Extraction(regions, features, 0, 0), known, cue))
        raise _SampledError

    method = replace(METHOD, name="trial", train=sample_only, model=None)
    registry = logocli.Registry.installed()
    registry.add(SimpleNamespace(register_methods=logocli.hookimpl(lambda: [method])), "training")
    with suppress(_SampledError):
        logocli.train(
            labels, model=replace(start, method="trial"), registry=registry, progress=True
        )
    return views
