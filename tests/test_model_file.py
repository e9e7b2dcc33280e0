import json
import pickle
from pathlib import Path

import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import logocli
from support import toy_pixels

PHOTO = logocli.Photo(toy_pixels([("Moss", 30, 20, 50, 40)]))


def rewritten(source, target, change):
    with safe_open(source, "numpy") as file:
        header = json.loads(file.metadata()["logocli"])
    arrays = load_file(source)
    change(header, arrays)
    save_file(arrays, target, {"logocli": json.dumps(header)})
    return target


def test_a_saved_model_is_the_same_model(tmp_path, toy_model):
    logocli.save_model(logocli.load_model(toy_model), tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == toy_model.read_bytes()


def test_a_model_of_format_1_opens():
    model = logocli.load_model(Path(__file__).parent / "stored" / "format-1.model")
    found = model.find(PHOTO).detections
    assert (found.labels.tolist(), found.boxes.tolist()) == (["Moss"], [[30, 20, 80, 60]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, _: header.update(format_version=99), "version 99.*Upgrade"),
        (lambda header, _: header["proposer"].update(name="gone"), "'gone'.*'logocli-toy'"),
        (lambda header, _: header["thresholds"].update(Moss=7), "damaged.*thresholds.Moss"),
        (lambda _, arrays: arrays.clear(), "damaged.*means"),
    ],
)
def test_a_model_that_cannot_be_used_says_why(tmp_path, toy_model, change, message):
    with pytest.raises(logocli.LogocliError, match=message):
        logocli.load_model(rewritten(toy_model, tmp_path / "changed", change))


def test_a_pickle_is_refused_and_not_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / "model").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(logocli.LogocliError, match="not a logocli model"):
        logocli.load_model(tmp_path / "model")
    assert not (tmp_path / "ran").exists()


def test_info_shows_brands_and_options(cli, toy_model):
    shown = cli("info", toy_model).stdout
    assert all(text in shown for text in ("Navy Blue", "blobs.least_area", "12 logos in 12 photos"))


def test_its_results_of_format_1_open():
    (photo,) = logocli.read_results(Path(__file__).parent / "stored" / "format-1.json").photos
    found = photo.detections
    assert (found.labels.tolist(), found.boxes.tolist()) == (["Moss"], [[30, 20, 80, 60]])
    assert (photo.name, len(photo.candidates)) == ("a.png", 1)
