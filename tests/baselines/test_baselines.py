import numpy as np
import pytest

import logocli
from logocli_baselines import small_cnn
from logocli_baselines.grouping import group_segments
from logocli_baselines.segmentation import segment
from logocli_baselines.selective_search import SelectiveSearch, SelectiveSearchOptions
from support import detections_in, toy_pixels, write_toy_folder


def test_segments_follow_edges_and_not_noise():
    planes = np.random.default_rng(0).integers(100, 104, (60, 80, 3)).astype(np.uint8)
    planes[:, 40:] += 100
    segments = segment(planes, scale=100, min_area=200)
    assert len(np.unique(segments[:, :36])) == len(np.unique(segments[:, 44:])) == 1
    assert segments[0, 0] != segments[0, -1]


def test_only_neighbours_merge_and_the_most_alike_first():
    segments = np.repeat(np.arange(4), 10)[None].repeat(10, axis=0)
    planes = np.array([20, 200, 200, 20], np.uint8)[segments][..., None].repeat(3, axis=2)
    boxes = group_segments(planes, segments).tolist()
    assert (len(boxes), boxes[4], boxes[-1]) == (7, [10, 0, 30, 10], [0, 0, 40, 10])
    assert boxes[5] in ([0, 0, 30, 10], [10, 0, 40, 10])


def test_a_logo_of_two_colours_is_proposed_whole_in_full_size_pixels():
    pixels = toy_pixels([("Ruby", 300, 200, 100, 160), ("Moss", 400, 200, 100, 160)], (1000, 600))
    regions = SelectiveSearch().propose(logocli.Photo(pixels))
    wanted = np.array([[300, 200, 400, 360], [300, 200, 500, 360]])
    assert logocli.box_overlaps(wanted, regions.boxes).max(axis=1).min() > 0.85
    few = SelectiveSearch(SelectiveSearchOptions(max_regions=2)).propose(logocli.Photo(pixels))
    assert few == regions[:2]


@pytest.mark.parametrize(("shape", "count"), [((1, 1), 0), ((1, 3000), 1), ((40, 40), 1)])
def test_a_flat_photo_is_at_most_one_region(shape, count):
    assert len(SelectiveSearch().propose(logocli.Photo(np.zeros((*shape, 3), np.uint8)))) == count


def test_without_torch_the_extra_is_named(monkeypatch, toy_data):
    monkeypatch.setattr(small_cnn, "find_spec", lambda name: None)
    with pytest.raises(logocli.UsageError, match="'cnn' extra"):
        logocli.train(toy_data, method="rcnn")


def test_rcnn_learns_and_names_logos(cli, toy_data, tmp_path):
    pytest.importorskip("torch")
    write_toy_folder(tmp_path / "new", {"a.png": [("Moss", 70, 40, 50, 40)]})
    quick = ["--set", "small-cnn.steps=80", "--set", "training.held_back=0", "--jobs", 1]
    cli("train", toy_data, "--method", "rcnn", *quick, "-o", "rcnn.model")
    cli("detect", "new", "--model", "rcnn.model")
    ((brand, *box),) = detections_in(tmp_path / "detections.json")["a.png"]
    assert (brand, box) == ("Moss", pytest.approx([70, 40, 50, 40], abs=7))
    feature = logocli.load_model(tmp_path / "rcnn.model").parts.features[0]
    photo = logocli.Photo(toy_pixels([]))
    assert feature.describe(photo, logocli.Regions([[0, 0, 1, 1]])).shape == (1, 400)
