"""Joined proposers, named blocks and versions of state; and plugins that know none of them."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import logocli
import logocli_toy
from logocli import CachedDescriber, Features, Parts, Photo, Regions, testing
from logocli._training.recipe import make_recipe
from logocli_toy import Blobs, MeanColour, NearestMean
from support import toy_pixels

PHOTO = Photo(toy_pixels([("Moss", 30, 20, 50, 40)]))


class Halves(logocli.Proposer):
    """The left half, and the corner that `Blobs` gives too."""

    name = "halves"
    gives_probabilities = True

    def propose(self, photo):
        return Regions([[0, 0, photo.width / 2, photo.height], [0, 0, 1, 1]], [0.25, 0.5])


class Sizes(logocli.Feature):
    """Each box's sides, as numbers and in words."""

    name = "sizes"
    blocks = ("sides", "wording")

    def describe(self, photo, regions):
        sides = regions.boxes[:, 2:] - regions.boxes[:, :2]
        return {"sides": sides, "wording": np.array([f"{w:.0f} wide" for w, _ in sides])}

    def describe_text(self, texts):
        return {"sides": np.array([[len(text), 1] for text in texts])}


class Wordy(NearestMean):
    """Names by colour, and passes on the wording."""

    name = "wordy"
    reads = ("mean-colour", "wording")

    def fit(self, samples):
        super().fit(
            SimpleNamespace(**vars(samples) | {"features": samples.features["mean-colour"]})
        )

    def classify(self, features, regions):
        worded = regions.with_columns({logocli.TEXT: features["wording"]})
        return super().classify(features["mean-colour"], worded)


def registry_with(*more):
    registry = logocli.Registry()
    registry.add(logocli_toy, "logocli-toy")
    registry.plugins |= {cls.name: cls for cls in (Halves, Sizes, Wordy, *more)}
    return registry


def test_joined_proposers_say_which_gave_each_region_and_repeat_none():
    parts = Parts.of([Blobs(), Halves(), MeanColour(), NearestMean()])
    (extraction,) = logocli.extract(parts, [PHOTO])
    assert extraction.regions.data["source"].tolist() == ["blobs", "blobs", "halves"]
    assert extraction.regions.data["hint"].tolist() == [True, True, False]


def test_a_classifier_that_names_no_blocks_gets_the_numbers_joined():
    parts, box = Parts(Blobs(), (MeanColour(), Sizes()), NearestMean()), Regions([[0, 0, 9, 5]])
    assert CachedDescriber(parts).describe(PHOTO, box).tolist() == [[0, 0, 0, 9, 5]]
    # Such a row has no meaning for a text that only some of the features can place.
    assert CachedDescriber(parts).describe_text(["abc"]) is None


def test_one_that_names_blocks_gets_just_those():
    parts = Parts(Blobs(), (MeanColour(), Sizes()), Wordy())
    described = CachedDescriber(parts).describe(PHOTO, Regions([[0, 0, 9, 5]]))
    assert isinstance(described, Features) and list(described) == ["mean-colour", "wording"]
    testing.check_plugins(Blobs, Halves, MeanColour, Sizes, Wordy)


def test_a_missing_block_is_refused_before_any_photo_is_read():
    with pytest.raises(logocli.UsageError, match="block 'wording', which no feature gives"):
        logocli.train("nowhere", method="toy", classifier="wordy", registry=registry_with())


def test_text_goes_from_a_feature_through_training_and_a_resumed_run(toy_data, tmp_path):
    registry, model, found = registry_with(), tmp_path / "m.model", tmp_path / "found.json"
    choices = {"proposer": ["blobs", "halves"], "features": ["mean-colour", "sizes"]}
    logocli.train(toy_data, model, classifier="wordy", registry=registry, jobs=1, **choices)
    assert [one.name for one in logocli.load_model(model, registry).parts.proposers] == choices[
        "proposer"
    ]
    for reused in 0, 12:
        assert (
            logocli.detect(toy_data, found, model=model, registry=registry, jobs=1).reused == reused
        )
        assert {entry["text"] for entry in json.loads(found.read_text())["annotations"]} == {
            "44 wide"
        }
    assert logocli.read_results(found).photos[0].detections.column("text").tolist() == ["44 wide"]


def test_stored_state_is_migrated_step_by_step_and_never_back(toy_model, tmp_path):
    class Later(NearestMean):
        state_version = 3

        @classmethod
        def migrate(cls, state, version):
            return {**state, "brands": np.char.add(state["brands"], f" {version}")}

    migrated = logocli.load_model(toy_model, registry_with(Later))
    logocli.save_model(migrated, tmp_path / "later.model")
    again = logocli.load_model(tmp_path / "later.model", registry_with(Later))
    assert again.parts.classifier.brands[0] == "Moss 1 2"
    with pytest.raises(logocli.LogocliError, match="newer 'nearest-mean'"):
        logocli.load_model(tmp_path / "later.model", registry_with())


@pytest.mark.parametrize(
    ("proposer", "classifier", "expected"),
    [
        ("deep", None, "deep words adapted templates embedding text surroundings evidence"),
        ("mser", None, "mser embedding text surroundings evidence"),
        (None, "linear-svm", "deep words adapted templates embedding linear-svm"),
    ],
)
def test_a_method_fills_in_the_parts_that_suit(proposer, classifier, expected):
    recipe = make_recipe(logocli.Registry.installed(), "deep", proposer, (), classifier, {})
    assert [part.name for part in recipe.start.parts] == expected.split()
