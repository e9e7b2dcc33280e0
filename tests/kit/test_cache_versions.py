"""The store knows our own code only by its cache versions. This holds each to known outputs.

If a test here fails because an output was meant to change, raise that plugin's `cache_version`, or
`CORE_CACHE_VERSION`, and then record the new figures beside the new number. Otherwise users would
be given stale entries.
"""

from pathlib import Path

import cv2
import numpy as np
import pytest

import logocli
from logocli import testing
from logocli._plugins.cache_keys import CORE_CACHE_VERSION
from logocli._plugins.rounds import in_rounds
from logocli.testing._run import _map_copy

PHOTO = Path(__file__).parents[2] / "examples/photos/street-01.jpg"
BOXES = logocli.Regions([[286, 158, 391, 244], [500, 127, 565, 170], [20, 20, 120, 90]])
LETTERING = logocli.Regions([[50, 60, 220, 135], [50, 60, 400, 135]])
REGISTRY = logocli.Registry.installed()
STAGES = [
    name
    for name, origin in REGISTRY.plugin_origins.items()
    if origin.package == "logocli" and REGISTRY.plugins[name].kind != "classifier"
]
KNOWN = {
    "selective-search": (1, [367, 280.34, 189.56, 369.37, 279.6, 0.51199]),
    "small-cnn": (1, [3, 0.038183, 0.036759, 0.034556]),
    "deep": (3, [11, 354.38, 207.47, 411.87, 257.77, 0.44951]),
    "words": (3, [3, 109.85, 73.376, 312.32, 125.06, 0.062227]),
    "adapted": (3, [3, 283.05, 148.78, 363.49, 225.85, 0.97077]),
    "templates": (1, [2, 271.05, 126.16, 384.55, 198.66, 0.98588]),
    "embedding": (2, [3, 0.017143, 0.016825, 0.016617]),
    "text": (3, [2, 0.14742, 0.12852, 0.23368]),
    "surroundings": (1, [3, 0.29697, 0.25995, 0.29121]),
    "ess": (1, [12, 244.83, 157.97, 332.89, 231.24, 1.801]),
    "spmcp": (1, [3, 0.01284, 0.012513, 0.012674]),
    "color-proportion": (1, [3, 0.050807, 0.022423, 0.028054]),
    "mser": (1, [488, 305.75, 238.61, 391.8, 301.7, 4.3489]),
    "gradient": (1, [3, 0.030915, 0.031138, 0.032267]),
    "core": (1, [66.0, 137.216, 136.744, 137.589, 177.0, 169.856, 173.993, 172.184]),
}


def figures(table):
    """Return the number of rows, and three weighted means that nearly any change would move."""
    values = np.asarray(table, float).ravel()
    weights = np.random.default_rng(0).random((3, len(values))) ** 4
    return [len(table), *(weights @ np.abs(values) / weights.sum(axis=1)).tolist()]


def fitted(name, stored_models):
    """Return the plugin as a stored model has it, so that no change to training bears on it."""
    for kind in "trained", "mser", "ess":
        model = logocli.load_model(stored_models / f"0.2.0/{kind}.model")
        if plugins := [plugin for plugin in model.parts if plugin.name == name]:
            return plugins[0]
    plugin = REGISTRY.plugins[name]()
    if name == "small-cnn":
        pytest.importorskip("torch")
        plugin = type(plugin)(plugin.options_type(steps=10))
    examples = testing.drawn_examples()
    brands = sorted({str(example.truth.labels[0]) for example in examples})
    plugin.fit(logocli.TrainingSet(examples, [], [], brands, 0, _map_copy))
    return plugin


def output_of(plugin):
    if hasattr(plugin.options, "int8"):  # Eight-bit outputs differ from one processor to the next.
        plugin = plugin.rebuilt(plugin.options.model_copy(update={"int8": False}), plugin.state())
    plugin.prepare()
    photo = logocli.read_photo(PHOTO)
    if plugin.name == "templates":
        photo = logocli.read_dataset([PHOTO.parents[1] / "train"]).examples[0].load()
    if plugin.name in ("words", "text"):
        pixels = np.full((200, 500, 3), 250, np.uint8)
        photo = logocli.Photo(cv2.putText(pixels, "PEAK LINE", (60, 120), 0, 2, (0, 0, 0), 5))
    if plugin.kind == "feature":
        boxes = LETTERING if plugin.name == "text" else BOXES
        return figures(plugin.as_blocks(plugin.describe(photo, boxes)).joined())
    regions = plugin.propose(photo)
    return [len(regions), *regions.boxes.mean(axis=0).tolist(), float(regions.scores.mean())]


@pytest.mark.parametrize("name", STAGES)
def test_a_plugin_gives_what_its_version_stands_for(name, stored_models):
    plugin = fitted(name, stored_models)
    version, known = KNOWN[name]
    assert vars(type(plugin))["cache_version"] == version
    assert output_of(plugin) == pytest.approx(known, rel=0.01)


class Scattered(logocli.Proposer):
    name = "scattered"

    def propose(self, photo):
        corners = np.random.default_rng(0).uniform(-20, 300, (300, 2))
        boxes = np.hstack([corners, corners + 60])
        kept = boxes[logocli.nms(boxes, 0.6)]
        return logocli.Regions(logocli.vote_boxes(kept, boxes, np.ones(300), 0.5))


def core_output():
    photo = logocli.read_photo(PHOTO)
    (both,) = in_rounds([Scattered(), Scattered()])
    (regions,) = both.propose([photo], [logocli.Regions.empty()])
    return [*figures(photo.shrunk(100)[0]), *figures(regions.boxes)]


def test_the_core_gives_what_its_version_stands_for():
    version, known = KNOWN["core"]
    assert (CORE_CACHE_VERSION, core_output()) == (version, pytest.approx(known, rel=1e-3))
