"""Models that release 0.1.0 wrote still find what it found with them."""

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


@pytest.mark.parametrize("method", FOUND_BY_THE_RELEASE)
def test_it_finds_the_same_before_and_after_it_is_saved_again(method, tmp_path):
    labels, scores, *edges = zip(*FOUND_BY_THE_RELEASE[method], strict=True)
    stored = logocli.load_model(STORED / f"format-1-{method}.model")
    logocli.save_model(stored, tmp_path / "again.model")
    for model in stored, logocli.load_model(tmp_path / "again.model"):
        model.prepare()
        found = model.find(logocli.read_photo(PHOTO)).detections
        assert tuple(found.labels) == labels
        # Eight-bit networks round a little differently on other processors.
        np.testing.assert_allclose(found.scores, scores, atol=0.04)
        np.testing.assert_allclose(found.boxes.T, edges, atol=2)
