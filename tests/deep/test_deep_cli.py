"""The method through the real commands, mostly with the small backbone."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import logocli
from logocli import Photo, box_overlaps, testing
from logocli_deep.backbones import weights
from logocli_deep.detector.proposer import LogoProposer
from logocli_deep.options import HeadOptions
from pages import ask
from support import detections_in, run_cli

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = {
    "deep": {"size": 280, "dino_size": 224, "regions": 5},
    "embedding": {"backbone": weights.DINO, "size": 70},
    "words": {"size": 200},
    "text": {"size": 200},
    "adapted": {"steps": 100},
    "training": {"scenes": 0, "closeups": 4, "held_back": 1},
}


@pytest.fixture(scope="module")
def dino_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("dino") / "dino.model"
    logocli.train(EXAMPLES / "train", path, settings=QUICK, jobs=1)
    return path


def map50(model, tmp_path):
    logocli.detect(EXAMPLES / "photos", tmp_path / "found.json", model=model, jobs=1)
    return logocli.evaluate(EXAMPLES / "photos", tmp_path / "found.json").overall.map50


def test_the_plugins_keep_the_contract():
    testing.check_method("deep", {**QUICK, "deep": {"size": 168, "dino_size": 140, "regions": 4}})


def test_it_learns_invented_brands_from_a_few_photos(dino_model, tmp_path):
    assert logocli.info(dino_model).method == "deep"
    assert map50(dino_model, tmp_path) > 0.75


def write_crops(folder, brands):
    for number, example in enumerate(logocli.read_dataset([EXAMPLES / "train"]).examples[:8]):
        photo = Image.fromarray(example.load().pixels)
        truth = example.truth[np.isin(example.truth.labels, brands)]
        for box, brand in zip(truth.boxes, truth.labels, strict=True):
            (folder / brand).mkdir(parents=True, exist_ok=True)
            photo.crop(box.tolist()).save(folder / brand / f"{number}-{box[0]}.png")


def test_it_learns_from_a_folder_of_crops(tmp_path):
    write_crops(tmp_path / "crops", ["Peakline", "Quillfin", "Voltano"])
    model = logocli.train(tmp_path / "crops", settings=QUICK, jobs=1).model
    assert map50(model, tmp_path) > 0.6
    assert model.calibration == (1, 0) and model.training["calibrated"]


def test_a_single_crop_trains_and_says_that_it_is_too_few(tmp_path):
    write_crops(tmp_path / "crops", ["Peakline"])
    for file in sorted((tmp_path / "crops/Peakline").iterdir())[1:]:
        file.unlink()
    model = logocli.train(tmp_path / "crops", settings=QUICK, jobs=1).model
    assert model.brands == ["Peakline"] and not model.training["calibrated"]


def test_a_box_drawn_in_a_review_teaches_the_next_model_its_brand(dino_model, tmp_path):
    model, results = shutil.copy(dino_model, tmp_path), tmp_path / "first.json"
    logocli.remove_brands(model, ["Voltano"])
    examples = logocli.read_dataset([EXAMPLES / "train"]).examples
    example = next(example for example in examples if "Voltano" in example.truth.labels)
    left, top, right, bottom = example.truth[example.truth.labels == "Voltano"].boxes[0].tolist()
    logocli.detect(EXAMPLES / "train" / example.name, results, model=model, jobs=1)
    with logocli.review(results) as app:
        box = left, top, right - left, bottom - top
        ask(app, "draw", {"picture": 0, "box": box, "brand": "Voltano"})
        ask(app, "rename", {"old": "Quillfin", "new": "Quill"})
        assert "3 brands" in ask(app, "save", {"what": "model"})["message"]
    found = logocli.detect(
        EXAMPLES / "photos", tmp_path / "next.json", model=tmp_path / "first-reviewed.model", jobs=1
    ).found
    assert found["Voltano"].photos >= 2 and found["Quill"].photos >= 2


def test_artwork_brings_back_a_removed_brand_in_other_colours(dino_model, tmp_path):
    model = shutil.copy(dino_model, tmp_path)
    logocli.remove_brands(model, ["quillfin"])
    logocli.add_brand(model, "Quillfin", [EXAMPLES / "artwork/quillfin.png"])
    logocli.detect(EXAMPLES / "photos", tmp_path / "found.json", model=model, jobs=1)
    scores = logocli.evaluate(EXAMPLES / "photos", tmp_path / "found.json").per_brand
    assert next(own for name, own in scores.items() if name.lower() == "quillfin").map50 > 0.7


def test_artwork_alone_makes_a_model_on_the_small_backbone(cli, tmp_path):
    add = "brands", "add", "Quillfin", EXAMPLES / "artwork/quillfin.png", "--model", "m.model"
    small = "--set", f"embedding.backbone={weights.DINO}", "--set", "deep.size=280"
    cli(*add, *small)
    logocli.detect(EXAMPLES / "photos", tmp_path / "found.json", model=tmp_path / "m.model", jobs=1)
    scores = logocli.evaluate(EXAMPLES / "photos", tmp_path / "found.json").per_brand
    assert next(own for name, own in scores.items() if name.lower() == "quillfin").map50 > 0.7
    assert "when a model is created" in cli(*add, *small, status=2).stderr


def test_a_model_of_one_brand_leaves_other_logos_alone(tmp_path):
    """Its crops show no other logo, so they alone would teach that any logo will do."""
    write_crops(tmp_path / "crops", ["Peakline"])
    model = logocli.train(tmp_path / "crops", settings=QUICK, jobs=1).model
    named = []
    for example in logocli.read_dataset([EXAMPLES / "photos"]).examples:
        overlaps = box_overlaps(example.truth.boxes, model.find(example.load()).detections.boxes)
        named += example.truth.labels[overlaps.max(axis=1, initial=0) > 0.3].tolist()
    assert set(named) == {"Peakline"}


def test_a_backbone_without_text_refuses_names(dino_model, cli):
    said = cli("detect", EXAMPLES / "photos", "--model", dino_model, "--brands", "Nike", status=2)
    assert "cannot read names" in said.stderr


def test_the_options_of_the_view_hold_for_the_learned_proposer_too(dino_model, tmp_path):
    settings = {"deep": {"smallest": 0, "dino_size": 0}, "adapted": {"smallest": 30}}
    photo, output = EXAMPLES / "photos/street-01.jpg", tmp_path / "found.json"
    logocli.detect(photo, output, model=dino_model, settings=settings, jobs=1)
    options = json.loads(output.read_text())["info"]["options"]["adapted"]
    assert (options["size"], options["smallest"], options["dino_size"]) == (280, 30, 0)


def test_without_its_view_dinov2_is_never_fetched(tmp_path, monkeypatch, own_cache):
    monkeypatch.setenv("LOGOCLI_WEIGHTS", str(tmp_path))
    with pytest.raises(logocli.LogocliError, match="dinov2-small"):
        LogoProposer().prepare()
    proposer = LogoProposer(HeadOptions(dino_size=0))
    proposer.prepare()
    assert len(proposer.propose(logocli.read_photo(EXAMPLES / "photos/street-01.jpg")))


def test_other_features_are_refused_with_a_reason(cli):
    said = cli("train", EXAMPLES / "train", "--feature", "gradient", "-o", "m", status=2).stderr
    assert "reads the block 'embedding', which no feature gives" in said


def test_tiles_find_a_small_logo_in_a_large_photo():
    pixels = cv2.resize(
        np.random.default_rng(0).integers(150, 200, (6, 8, 3), np.uint8), (2000, 1500)
    )
    ink = logocli.read_artwork(EXAMPLES / "artwork/voltano.png")[..., 3]
    left, top, width, height = cv2.boundingRect(ink)
    ink = cv2.resize(
        ink[top : top + height, left : left + width], (40, 40), None, 0, 0, cv2.INTER_AREA
    )
    pixels[730:770, 980:1020] = pixels[730:770, 980:1020] * (1 - ink[..., None] / 280)
    best = LogoProposer(HeadOptions()).propose(Photo(pixels))[0]
    assert box_overlaps(best.boxes, np.array([[980, 730, 1020, 770]])) > 0.6


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (700, 2)])
def test_odd_photos_give_no_error(dino_model, shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert not logocli.load_model(dino_model).find(Photo(pixels)).detections


def test_names_are_spelt_as_typed(tmp_path):
    photo = EXAMPLES / "photos/street-01.jpg"
    run_cli("detect", photo, "--brands", "red BULL,Quillfin", "--min-score", 0, cwd=tmp_path)
    categories = json.loads((tmp_path / "detections.json").read_text())["categories"]
    assert {category["name"] for category in categories} == {"red BULL", "Quillfin", "unknown"}
    assert detections_in(tmp_path / "detections.json")[photo.name]


def test_brands_are_added_to_a_new_model_listed_and_removed(cli, tmp_path):
    cli("brands", "add", "Voltano", EXAMPLES / "artwork/voltano.png", "--model", "new.model")
    logocli.add_brand(tmp_path / "new.model", "Nike")
    cli("brands", "add", "NIKE", "--other-name", "耐克", "--model", "new.model")
    logocli.add_brand(tmp_path / "new.model", "耐克", other_names=["Nike Inc"])
    assert "耐克; Nike Inc" in cli("brands", "list", "--model", "new.model").stdout
    assert list(logocli.list_brands(tmp_path / "new.model")) == ["Nike", "Voltano"]
    classifier = logocli.remove_brands(tmp_path / "new.model", ["voltano"]).parts.classifier
    assert classifier.evidence["names"].classes.tolist() == ["Nike"] * 3
    assert classifier.evidence["text"].spellings.tolist() == ["Nike", "耐克", "Nike Inc"]
    assert not len(classifier.evidence["artworks"].brands)


def test_the_bundled_model_holds_the_listed_brands():
    listed = [brand.name for brand in logocli.read_brands(EXAMPLES.parent / "training/brands.txt")]
    assert set(logocli.info("deep").thresholds) == {*listed, logocli.UNKNOWN}
    assert len(listed) > 500
