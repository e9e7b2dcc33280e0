import json
import re
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import logocli
import logocli.testing
from logocli import Example, Photo, Regions
from logocli._training.augmented_photos import plan_augmentations
from logocli._training.options import TrainingOptions
from logocli._training.splits import survey
from logocli_toy import Blobs
from support import install_plugin, toy_pixels, write_toy_folder

COUNTING = """
import logocli
from logocli_toy import Blobs

class Counting(Blobs):
    name = "counting"

    def propose(self, photo):
        with open("calls", "a") as file:
            file.write(".")
        return super().propose(photo)

@logocli.hookimpl
def register_proposers():
    return [Counting]
"""


def example(pixels, truth):
    return Example("photo", pixels.shape[1], pixels.shape[0], truth, partial(Photo, pixels))


def in_process(task, items, label):
    return map(task, items)


@pytest.mark.parametrize("padded", [False, True])
def test_boxes_follow_their_logos_into_altered_copies(padded):
    y, x = np.ogrid[:600, :900]
    disc = (np.hypot(x - 300, y - 250) < 100)[..., None]
    pixels = np.where(disc, (220, 30, 30), 128).astype(np.uint8)
    source = example(pixels, Regions([[200, 150, 400, 350]], labels=["Ruby"]))
    backdrop = example(toy_pixels([], grey=60), Regions.empty())
    options = TrainingOptions(scenes=10, closeups=10, mirror=0.5, pad_scenes=padded)
    (views,) = plan_augmentations([source], [backdrop], options, seed=0)
    copies = [*views.scenes, *views.closeups]
    for view in copies:
        photo = view.load()
        assert (photo.width, photo.height) == (view.width, view.height)
        assert logocli.box_overlaps(view.truth.boxes, Blobs().propose(photo).boxes).max() > 0.8
    sides = np.sqrt([logocli.box_areas(view.truth.boxes)[0] for view in copies])
    assert (len(copies), sides.min() < 45, sides.max() > 140) == (20, True, True)


def test_brighter_copies_share_a_fold_and_brands_are_spread():
    rng = np.random.default_rng(0)
    pictures = [Image.fromarray(rng.integers(0, 256, (6, 8, 3), np.uint8)) for _ in range(12)]
    pictures = [picture.resize((320, 240)) for picture in pictures]
    pictures.append(pictures[0].resize((200, 150)).point(lambda level: 40 + level * 0.8))
    examples = [
        example(np.asarray(picture), Regions([[0, 0, 9, 9]], labels=["ab"[number % 2]]))
        for number, picture in enumerate(pictures)
    ]
    splitter = survey(examples, in_process)
    assert len(set(splitter.groups)) == 12
    for _ in range(5):
        folds = splitter.deal(range(13), 3, rng)
        assert folds[0] == folds[12]
        assert np.bincount(folds[:12:2]).tolist() == np.bincount(folds[1::2]).tolist() == [2, 2, 2]


def test_the_frames_of_a_shot_share_a_fold_and_a_single_shot_is_told():
    rng, truth = np.random.default_rng(0), Regions([[0, 0, 9, 9]], labels=["a"])
    walls = [Image.fromarray(rng.integers(0, 256, (12, 32, 3), np.uint8)) for _ in range(2)]
    frames = [
        replace(
            example(np.asarray(wall.resize((640, 240)))[:, left:][:, :320], truth),
            name=f"{n}-{left}",
        )
        for n, wall in enumerate(walls)
        for left in (0, 25, 50)
    ]
    both, single = survey(frames, in_process), survey(frames[:3], in_process)
    assert (both.groups.tolist(), both.is_one_shot) == ([0, 0, 0, 1, 1, 1], False)
    assert (len(set(single.groups)), single.is_one_shot) == (3, True)


def test_training_tells_how_well_it_did_and_fails_on_labels_that_teach_nothing(toy_data, tmp_path):
    trained = logocli.train(toy_data, tmp_path / "good.model", method="toy", jobs=1)
    ruby = trained.assessment.brands["Ruby"]
    assert (ruby.logos, ruby.proposed, ruby.precision, ruby.recall) == (4, 1, 1, 1)
    labels = shutil.copytree(toy_data, tmp_path / "astray") / "annotations.json"
    document = json.loads(labels.read_text())
    for entry in document["annotations"]:
        entry["bbox"] = [120, 2, 10, 10]
    labels.write_text(json.dumps(document))
    with pytest.raises(logocli.LogocliError, match="finds 0%"):
        logocli.train(labels, tmp_path / "bad.model", method="toy", jobs=1)
    assert not (tmp_path / "bad.model").exists()


def outcomes(scores, hits):
    box = [[0, 0, 10, 10]]
    truths = [Regions(box, labels=["a"]) if hit else Regions.empty() for hit in hits]
    return [
        (truth, Regions(box, [score], ["a"])) for truth, score in zip(truths, scores, strict=True)
    ]


def test_calibration_recovers_the_true_chances():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 1, 3000)
    hits = rng.random(3000) < 1 / (1 + np.exp(-(3 * scores - 1)))
    curve, _ = logocli.calibrate(outcomes(scores, hits))
    assert curve == pytest.approx((3, -1), abs=0.25)


@pytest.mark.parametrize(("precision", "taken"), [(None, 5), (0.9, 3), (0.1, 4)])
def test_the_threshold_has_the_best_f1_or_the_precision_asked_for(precision, taken):
    scores = np.arange(9.0, 0, -1)
    curve, threshold = logocli.calibrate(outcomes(scores, [1, 1, 1, 0, 1, 0, 0, 0, 0]), precision)
    assert (curve.chances(scores) >= threshold).sum() == taken


def test_log_odds_stand_where_few_photos_agree_with_them():
    clean = outcomes([5, 4, 6, 5, -9, -11], [1, 1, 1, 1, 0, 0])
    curve, threshold = logocli.calibrate(clean, log_odds=True)
    assert curve == pytest.approx((1, 0), abs=0.05) and threshold == 0.5


def test_log_odds_are_corrected_where_many_photos_contradict_them():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2, 3000)
    hits = rng.random(3000) < 1 / (1 + np.exp(-(0.5 * scores - 1)))
    curve, threshold = logocli.calibrate(outcomes(scores, hits), log_odds=True)
    assert curve == pytest.approx((0.5, -1), abs=0.12) and threshold == 0.5


def test_one_seed_gives_one_model(cli, tmp_path, toy_data):
    for jobs in 1, 2:
        cli(
            "train", toy_data, "--method", "toy", "--seed", 5, "--jobs", jobs, "-o", f"{jobs}.model"
        )
    assert (tmp_path / "1.model").read_bytes() == (tmp_path / "2.model").read_bytes()


def test_a_single_photo_trains_and_says_that_it_is_not_calibrated(cli, tmp_path):
    write_toy_folder(tmp_path / "one", {"a.png": [("Ruby", 20, 20, 40, 40)]})
    assert "calibrate" in cli("train", "one", "--method", "toy", "-o", "m").stdout
    assert logocli.load_model(tmp_path / "m").brands == ["Ruby"]


def test_crossval_proposes_once_for_all_folds(cli, tmp_path, toy_data):
    plugin = install_plugin(tmp_path / "plugin", "logocli-counting", COUNTING)
    choice = "--method", "toy", "--proposer", "counting", "--set", "training.scenes=1"
    done = cli("crossval", toy_data, *choice, "--repeats", 3, "--json", "cv.json", plugins=[plugin])
    assert "Deviation" in done.stdout
    measures = json.loads((tmp_path / "cv.json").read_text())
    assert measures["paper_f"] == {"mean": 1, "std": 0, "max": 1, "min": 1}
    assert [repeat["logos"] for repeat in measures["repeats"]] == [12] * 3
    assert len((tmp_path / "calls").read_text()) == 24


def test_a_method_brings_its_own_way_to_train_as_the_guide_shows(toy_data, tmp_path):
    guide = (Path(__file__).parents[1] / "docs/writing-a-plugin.md").read_text("utf-8")
    exec(re.search(r"def train\(.*?(?=```)", guide, re.DOTALL)[0], names := {})
    registry = logocli.Registry.installed()
    registry.methods["quick"] = replace(registry.methods["toy"], name="quick", train=names["train"])
    usual, quick = (
        logocli.train(toy_data, method=method, registry=registry, jobs=1).model
        for method in ("toy", "quick")
    )
    assert (usual.training["calibrated"], quick.training["calibrated"]) == (True, False)
    assert quick.find(logocli.read_photo(toy_data / "00.png")).detections.labels == ["Ruby"]
    logocli.testing.check_method("quick", registry=registry)
