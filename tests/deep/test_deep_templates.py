"""The `templates` proposer, which keeps crops of the labelled photos."""

import cv2
import numpy as np

import logocli
from logocli_deep.adaptation.templates import TemplateProposer

GROUND = 255, 0, 255


def mark(seed):
    cells = np.random.default_rng(seed).integers(0, 200, (4, 6, 3), np.uint8)
    return cv2.resize(cells, (60, 40), interpolation=cv2.INTER_NEAREST)


def photo_of(pixels):
    canvas = np.full((120, 160, 3), GROUND, np.uint8)
    canvas[30 : 30 + len(pixels), 40 : 40 + pixels.shape[1]] = pixels
    return logocli.Photo(canvas)


def fitted(count):
    examples = [
        logocli.Example(
            str(seed),
            160,
            120,
            logocli.Regions([[39.6, 29.6, 100.4, 70.4]], labels=[str(seed)]),
            lambda seed=seed: photo_of(mark(seed)),
        )
        for seed in range(count)
    ]
    proposer = TemplateProposer()
    proposer.fit(
        logocli.TrainingSet(examples, [], [], [], 0, lambda task, items, _: map(task, items))
    )
    return proposer


def test_no_pixel_from_outside_a_box_is_kept():
    proposer = fitted(3)
    assert proposer.count_pictures() == 3
    assert proposer.state()["pixels"].max() < 200


def test_a_nearer_logo_is_found_however_many_templates_there_are():
    found = fitted(30).propose(photo_of(cv2.resize(mark(7), (70, 46))))
    assert (found.labels[0], found.scores[0] > 0.95) == ("7", True)
    np.testing.assert_allclose(found.boxes[0], [40, 30, 110, 76], atol=1.5)
