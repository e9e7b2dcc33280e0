"""The method through the real command line, on the drawn sample of invented brands."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import logocli
from logocli_ess.proposer import Ess
from support import run_cli, write_toy_folder

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = {"training.held_back": 0, "training.closeups": 8, "training.scenes": 0}
QUICK_ESS = {**QUICK, "ess.width": 64, "ess.rounds": 1, "ess.longest": 480}


def train(folder, *choices, settings):
    values = [word for pair in settings.items() for word in ("--set", "{}={}".format(*pair))]
    run_cli(
        "train", EXAMPLES / "train", *choices, *values, "--jobs", 1, "-o", "m.model", cwd=folder
    )
    return folder / "m.model"


def mean_ap(model, folder):
    logocli.detect(EXAMPLES / "photos", folder / "found.json", model=model, jobs=1)
    return logocli.evaluate(EXAMPLES / "photos", folder / "found.json").overall.map50


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(tmp_path_factory.mktemp("ess"), "--method", "ess", settings=QUICK_ESS)


def test_a_trained_model_finds_logos_in_new_photos(model, tmp_path):
    assert mean_ap(model, tmp_path) > 0.7


def test_a_brands_map_is_positive_on_its_logo_and_negative_elsewhere(model):
    example = logocli.read_dataset([EXAMPLES / "photos"]).examples[0]
    maps = logocli.load_model(model).parts.proposer.score_maps(example.load())
    scores = maps[example.truth.labels[0]]
    left, top, right, bottom = (example.truth.boxes[0] * len(scores) / example.height).astype(int)
    assert np.median(scores[top:bottom, left:right]) > 0 > np.median(scores)


def test_maps_are_drawn_for_the_brands_found(model, cli, tmp_path):
    cli(
        "detect",
        EXAMPLES / "photos" / "street-01.jpg",
        "--model",
        model,
        "--draw",
        "seen",
        "--maps",
    )
    found = logocli.read_results(tmp_path / "detections.json").photos[0].detections
    drawn = {path.stem.partition(".map-")[2] for path in tmp_path.glob("seen/*.map-*")}
    assert drawn == set(found.labels) != set()


@pytest.mark.parametrize(
    ("choices", "settings"),
    [
        (
            "--proposer mser --feature spmcp --classifier linear-svm",
            {**QUICK, "mser.max_regions": 150},
        ),
        ("--proposer ess --feature gradient --classifier rbf-svm", QUICK_ESS),
        (
            "--proposer ess --feature gradient --feature spmcp --feature color-proportion",
            {**QUICK_ESS, "ess.levels": 1, "ess.colour": False, "spmcp.levels": 2},
        ),
    ],
)
def test_parts_mix_across_the_papers(choices, settings, tmp_path):
    assert mean_ap(train(tmp_path, *choices.split(), settings=settings), tmp_path) > 0.5


def test_the_plain_form_scores_raw_patches_of_one_size(tmp_path):
    path = train(tmp_path, "--method", "ess-plain", settings=QUICK)
    proposer = logocli.load_model(path).parts.proposer
    photo = logocli.read_photo(EXAMPLES / "photos" / "street-01.jpg")
    assert proposer.state()["weights"].shape == (3, 1 + 4, 128 + 38)
    assert len(proposer.encode(photo)[0]) == 1
    assert mean_ap(path, tmp_path) > 0.1


def test_the_bundled_model_takes_flat_noisy_and_odd_photos(cli, tmp_path):
    (tmp_path / "odd").mkdir()
    noise = np.random.default_rng(0).integers(0, 256, (700, 700, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "odd" / "noise.png")
    for width, height in [(1, 1), (3000, 2), (2, 3000), (640, 640)]:
        Image.new("RGB", (width, height), "white").save(tmp_path / "odd" / f"{width}-{height}.png")
    cli("detect", "odd", "--proposer", "ess", "--draw", "seen", "--maps", "--jobs", 1)
    results = json.loads((tmp_path / "detections.json").read_text())
    assert (len(results["images"]), len(results["categories"])) == (5, 40)
    assert results["annotations"] == results["skipped"] == []


def test_photos_that_are_all_logo_are_refused(cli, tmp_path):
    photos = {"a.png": [("Ruby", 0, 0, 60, 60)], "b.png": [("Moss", 0, 0, 60, 60)]}
    write_toy_folder(tmp_path / "crops", photos, size=(60, 60))
    choices = ["--method", "ess", "--set", "training.closeups=0", "--jobs", 1]
    assert "--negatives" in cli("train", "crops", *choices, "-o", "m.model", status=1).stderr


def test_too_many_brands_are_refused_before_any_work():
    brands = [f"brand {number}" for number in range(201)]
    with pytest.raises(logocli.LogocliError, match="at most 200 brands"):
        Ess().fit(logocli.TrainingSet([], [], [], brands, 0, map=None))


def test_weights_for_another_pyramid_are_refused(model):
    state = logocli.load_model(model).parts.proposer.state()
    with pytest.raises(ValueError, match="pyramid"):
        Ess.rebuilt(Ess.options_type(levels=3), state)
