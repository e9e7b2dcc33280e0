"""Another package's proposer gives labels and a column of its own to the evidence classifier."""

import csv
import json
from pathlib import Path

import pytest

import logocli
from support import install_plugin

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCE = """
import logocli


class Catalogued(logocli.Proposer):
    '''Knows what is in the example photos, as a shop knows its own catalogue.'''

    name = "catalogued"
    gives_probabilities = True

    def propose(self, photo):
        examples = logocli.read_dataset([FOLDER]).examples
        (truth,) = (example.truth for example in examples if example.load().digest == photo.digest)
        columns = {"shelf": [f"shelf of {brand}" for brand in truth.labels], "area": truth.scores}
        return logocli.Regions(truth.boxes, 0.9 * truth.scores, truth.labels, columns)


@logocli.hookimpl
def register_proposers():
    return [Catalogued]
"""


@pytest.fixture
def plugin(tmp_path):
    source = SOURCE.replace("FOLDER", repr(str(EXAMPLES / "photos")))
    return install_plugin(tmp_path / "plugins", "logocli-catalogued", source)


def test_its_columns_reach_the_results(plugin, cli, tmp_path):
    cli("brands", "add", "Peakline", "--model", "m.model")
    command = "detect", EXAMPLES / "photos/street-01.jpg", "--model", "m.model", "--min-score", 0.05
    for output in "found.json", "found.csv":
        cli(*command, "--proposer", "catalogued", "-o", output, plugins=[plugin])
    best = json.loads((tmp_path / "found.json").read_text())["annotations"][0]
    assert (best["shelf"], best["column_area"]) == ("shelf of Peakline", 1)
    assert best["area"] > 1000
    (photo,) = logocli.read_results(tmp_path / "found.json").photos
    assert photo.detections.column("shelf")[0] == "shelf of Peakline"
    with (tmp_path / "found.csv").open(encoding="utf-8-sig") as table:
        assert next(csv.DictReader(table))["shelf"] == "shelf of Peakline"


def test_a_trained_classifier_weighs_its_labels(stored_models):
    model = logocli.load_model(stored_models / "0.2.0/trained.model")
    model.prepare()
    photo, box = logocli.read_photo(EXAMPLES / "photos/street-01.jpg"), [286, 158, 391, 244]

    def score(label):
        regions = logocli.Regions([box], [0.9], [label], {logocli.HINT: [False]})
        ranked = model.rank(*logocli.extract(model.parts, [photo], [regions]))
        return ranked.scores[ranked.labels == "Peakline"].max()

    assert score("Peakline") > max(score(""), score("Voltano")) + 0.2
