"""Each rule of `logocli.testing` catches a plugin that breaks just that rule."""

import re
import time
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import logocli
from logocli import Regions, testing
from logocli_toy import Blobs, MeanColour, NearestMean
from support import Sided


class OpenMean(NearestMean, logocli.OpenClassifier):
    """The toy classifier, open to further brands."""

    def add_brands(self, brands, describer):
        for brand in brands:
            art = brand.artwork[0]
            photo = logocli.Photo(np.where(art[..., 3:] > 127, art[..., :3], np.uint8(255)))
            row = describer.describe(photo, Regions([[0, 0, photo.width, photo.height]]))
            self.brands = np.append(self.brands, brand.name)
            self.means = np.vstack([self.means, row])

    def remove_brands(self, names):
        gone = set(map(logocli.brand_key, names))
        kept = np.array([logocli.brand_key(name) not in gone for name in self.brands])
        self.brands, self.means = self.brands[kept], self.means[np.append(True, kept)]


class Undescribed(logocli.Options):
    size: int = 3


class Unstorable(logocli.Options):
    size: Any = logocli.option((1, 2), "Comes back as a list.")


def scribble(plugin, photo):
    photo.pixels[0] = 0
    return Regions.empty()


def unscaled(plugin, photo):
    return Blobs().propose(logocli.Photo(photo.shrunk(800)[0]))


def normalised_over_the_batch(plugin, photo, regions):
    rows = MeanColour().describe(photo, regions)
    return rows - rows.mean(axis=0)


def divided_by_contrast(plugin, photo, regions):
    with np.errstate(all="ignore"):
        return MeanColour().describe(photo, regions) / photo.pixels.std()


def scaled_in_place(plugin, features, regions):
    features *= 2
    return regions.named(np.ones((len(regions), 1)), plugin.brands)


def altered(change):
    def classify(plugin, features, regions):
        return change(NearestMean.classify(plugin, features, regions))

    return classify


def unseeded_fit(plugin, samples):
    NearestMean.fit(plugin, samples)
    plugin.means += np.random.default_rng().normal(0, 0.01, plugin.means.shape)


def state_with(**more):
    return lambda plugin: NearestMean.state(plugin) | more if len(plugin.brands) else {}


def wander(plugin, photo):
    return Regions([[0, 0, photo.width, photo.height]], np.random.default_rng().random(1))


BROKEN = [
    ("name", Blobs, {"name": "My.Blobs"}),
    ("name", Blobs, {"name": "training"}),
    ("help", Blobs, {"__doc__": None}),
    ("help", Blobs, {"options_type": Undescribed}),
    ("options", Blobs, {"options_type": Unstorable}),
    ("workers", NearestMean, {"state": lambda plugin: {"means": plugin.means}}),
    ("workers", NearestMean, {"state": lambda plugin: {}}),
    ("fit", MeanColour, {"fit": lambda plugin, data: 1 / 0}),
    ("state", NearestMean, {"state": state_with(tree={"a": 1})}),
    ("seed", NearestMean, {"fit": unseeded_fit}),
    ("model-file", NearestMean, {"state": state_with(wide=np.ones(1, np.longdouble))}),
    ("runs", Blobs, {"propose": lambda plugin, photo: photo.size}),
    ("inputs-kept", Blobs, {"propose": scribble}),
    ("inputs-kept", NearestMean, {"classify": scaled_in_place}),
    ("repeatable", Blobs, {"propose": wander}),
    ("regions", Blobs, {"propose": lambda plugin, photo: [[0, 0, 1, 1]]}),
    ("regions", Blobs, {"propose": lambda plugin, photo: Regions([[-5, 0, 1, 1]])}),
    ("odd-input", Blobs, {"propose": lambda plugin, photo: Regions([[0, 0, 50, 50]])}),
    ("odd-input", MeanColour, {"describe": divided_by_contrast}),
    ("full-size", Blobs, {"propose": unscaled}),
    ("score-maps", Blobs, {"score_maps": lambda plugin, photo: {"all": photo.pixels}}),
    ("rows", MeanColour, {"describe": lambda plugin, photo, regions: np.ones(len(regions))}),
    ("rows", MeanColour, {"describe": lambda plugin, photo, regions: np.ones((len(regions), 2))}),
    ("independent-rows", MeanColour, {"describe": normalised_over_the_batch}),
    ("text", MeanColour, {"describe_text": lambda plugin, texts: np.ones((len(texts), 9))}),
    ("labels", NearestMean, {"classify": lambda plugin, features, regions: regions}),
    ("learns", NearestMean, {"classify": altered(lambda r: Regions(r.boxes, -r.scores, r.labels))}),
    ("learns", NearestMean, {"classify": altered(lambda r: r[r.labels == "Arrow"])}),
    ("cache-key", Blobs, {"fingerprint": lambda plugin: str(time.monotonic_ns())}),
    ("batches", Blobs, {"propose_batch": lambda plugin, photos: [Regions.empty()] * len(photos)}),
    ("batches", MeanColour, {"describe_batch": lambda plugin, photos, regions: [np.ones((3, 3))]}),
    ("brands", Blobs, {"add_brands": lambda plugin, brands: brands[0].logo}),
    ("appearance", MeanColour, {"descriptors": lambda plugin, rows: rows[0]}),
    ("assets", Sided, {"recognise_assets": lambda plugin, features, regions: {"wall": [0.5]}}),
    ("remarks", NearestMean, {"remarks": lambda plugin: "One text, and no list."}),
    ("unboxed", NearestMean, {"find_unboxed": lambda plugin, samples: samples.labels[1:]}),
    ("state", Blobs, {"count_pictures": lambda plugin: "many"}),
    ("add-brands", OpenMean, {"add_brands": lambda plugin, brands, describer: None}),
    ("remove-brands", OpenMean, {"remove_brands": lambda plugin, names: None}),
]


@pytest.mark.parametrize("plugin", [Blobs, MeanColour, NearestMean, OpenMean, Sided])
def test_a_sound_plugin_passes_alone(plugin):
    testing.check_plugins(plugin)


@pytest.mark.parametrize(("rule", "sound", "faults"), BROKEN, ids=[case[0] for case in BROKEN])
def test_a_broken_rule_is_named(rule, sound, faults):
    broken = type(sound)("Broken", (sound,), {"__doc__": "Broken.", **faults})
    with pytest.raises(testing.ContractError, match=f"Broken breaks the rule '{rule}'"):
        testing.check_plugins(broken)


def test_the_manual_lists_these_rules():
    manual = (Path(__file__).parents[2] / "docs/writing-a-plugin.md").read_text("utf-8")
    first_cells = re.findall(r"^\| (.*?) \|", manual.partition("| Rule |")[2], re.MULTILINE)
    assert set(re.findall(r"`(.*?)`", " ".join(first_cells))) == {case[0] for case in BROKEN}


@pytest.mark.parametrize("plugins", [(), (NearestMean, NearestMean), ("blobs",)])
def test_what_is_no_pipeline_is_refused(plugins):
    with pytest.raises(TypeError, match="at most one classifier"):
        testing.check_plugins(*plugins)
