"""Models that a release wrote still find what it found with them.

Each release's folder holds a model of every usual kind, made from `examples` by default options:

    trained        train
    by-name        brands add NAME
    artwork        brands add NAME ARTWORK --ignore-name
    mixed          Peakline trained, Quillfin from artwork and Voltano by name
    small-*        the same with --set embedding.backbone=facebook/dinov2-small
    mser, ess      train --method
"""

import json
from pathlib import Path

import numpy as np
import pytest

import logocli

STORED = Path(__file__).parent / "stored"
PHOTO = Path(__file__).parents[1] / "examples/photos/street-01.jpg"
# The deep model knows Peakline from labelled boxes, Quillfin from artwork and Voltano by name.
FOUND_BY_THE_RELEASE = {
    "deep": [
        ("Peakline", 0.977, 288.0, 160.9, 388.9, 243.1),
        ("Quillfin", 0.892, 502.8, 127.3, 564.9, 170.6),
        ("unknown", 0.697, 57.0, 155.6, 142.8, 265.4),
    ],
    "mser": [
        ("Quillfin", 0.942, 503.0, 130.0, 560.0, 168.0),
        ("Voltano", 0.884, 67.1, 174.3, 137.9, 251.1),
        ("Peakline", 0.841, 287.4, 160.0, 385.0, 236.0),
    ],
    "ess": [
        ("Quillfin", 0.968, 501.7, 126.0, 562.5, 168.8),
        ("Peakline", 0.939, 291.0, 162.3, 391.1, 235.2),
        ("Voltano", 0.894, 62.3, 161.2, 138.4, 259.2),
    ],
}


def assert_finds_at_least(found, logos):
    """Each of `logos` is a brand and a box."""
    for brand, *box in logos:
        overlaps = logocli.box_overlaps(found.boxes[found.labels == brand], np.array([box]))
        assert overlaps.max(initial=0) > 0.6, brand


@pytest.mark.parametrize("method", FOUND_BY_THE_RELEASE)
def test_it_finds_the_same_before_and_after_it_is_saved_again(method, tmp_path):
    logos = FOUND_BY_THE_RELEASE[method]
    labels, scores, *edges = zip(*logos, strict=True)
    stored = logocli.load_model(STORED / f"format-1-{method}.model")
    logocli.save_model(stored, tmp_path / "again.model")
    for model in stored, logocli.load_model(tmp_path / "again.model"):
        model.prepare()
        lenient = model.with_threshold(0.35) if method == "deep" else model
        found = lenient.find(logocli.read_photo(PHOTO)).detections
        assert sorted(found.labels) == sorted(labels)
        assert_finds_at_least(found, [(brand, *box) for brand, _, *box in logos])
        if method != "deep":  # Its scorer has been replaced.
            np.testing.assert_allclose(found.scores, scores, atol=0.04)
            np.testing.assert_allclose(found.boxes.T, edges, atol=2)


FOUND = {file.parent.name: json.loads(file.read_text()) for file in STORED.glob("*/found.json")}
TRUTH = {each.name: each.truth for each in logocli.read_dataset([PHOTO.parent]).examples}
KINDS = sorted((release, kind) for release in FOUND for kind in FOUND[release])


@pytest.mark.parametrize(("release", "kind"), KINDS)
def test_each_kind_of_model_finds_what_its_release_did(stored_models, release, kind, tmp_path):
    stored = logocli.load_model(stored_models / release / f"{kind}.model")
    logocli.save_model(stored, tmp_path / "again.model")
    again = logocli.load_model(tmp_path / "again.model")
    for model, (name, logos) in zip([stored, again], FOUND[release][kind].items(), strict=True):
        model.prepare()
        photo = logocli.read_photo(PHOTO.with_name(name))
        # Eight-bit networks move a doubtful score by 0.08 with another processor or library.
        found = model.with_threshold(0.35).find(photo).detections
        boxes = [(brand, x, y, x + width, y + height) for brand, _, x, y, width, height in logos]
        assert_finds_at_least(found, boxes)
        if kind in ("mser", "ess"):
            assert found.scores[: len(logos)] == pytest.approx(
                [score for _, score, *_ in logos], abs=0.04
            )
        # Whatever more it names is really there.
        truth = TRUTH[name]
        named = found[(found.labels != logocli.UNKNOWN) & (found.scores > 0.5)]
        is_right = logocli.at_one_place(named.boxes, truth.boxes)
        assert (is_right & (named.labels[:, None] == truth.labels)).any(axis=1).all()


@pytest.mark.parametrize("release", sorted(FOUND))
def test_a_trained_model_runs_through_the_command_and_takes_artwork(
    stored_models, release, cli, tmp_path
):
    (tmp_path / "old.model").write_bytes((stored_models / release / "trained.model").read_bytes())
    cli("brands", "remove", "Quillfin", "--model", "old.model")
    cli(
        "brands",
        "add",
        "Quillfin",
        PHOTO.parents[1] / "artwork/quillfin.png",
        "--model",
        "old.model",
    )
    cli("detect", PHOTO, "--model", "old.model")
    (photo,) = logocli.read_results(tmp_path / "detections.json").photos
    assert sorted(photo.detections.labels) == ["Peakline", "Quillfin", "Voltano"]
