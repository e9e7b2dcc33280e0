import json

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import logocli
from support import write_toy_folder


def write_results(path, photos, brands=("Ruby", "Navy Blue", "Moss", "unknown"), candidates=None):
    """Write {file name: [(brand, x, y, width, height, score)]}, with ids unlike the truth's."""
    image_ids = {name: 90 - number for number, name in enumerate(photos)}

    def entries(found):
        return [
            {"image_id": image_ids[name], "category_id": brands.index(b), "bbox": box, "score": s}
            for name, rows in found.items()
            for b, *box, s in rows
        ]

    images = [
        {"id": n, "file_name": name, "width": 160, "height": 120} for name, n in image_ids.items()
    ]
    document = {
        "images": images,
        "categories": [{"id": number, "name": brand} for number, brand in enumerate(brands)],
        "annotations": entries(photos),
        "candidates": entries(candidates or {}),
    }
    path.write_text(json.dumps(document))
    return path


@pytest.fixture
def truth(tmp_path):
    photos = {
        "a.png": [("Ruby", 0, 0, 40, 40), ("Moss", 100, 0, 40, 40)],
        "b.png": [("Ruby", 0, 0, 40, 40)],
    }
    return write_toy_folder(tmp_path / "truth", photos)


@pytest.mark.parametrize("seed", range(6))
def test_map_equals_pycocotools(tmp_path, seed):
    rng = np.random.default_rng(seed)
    photos = {
        f"{number}.png": [
            (str(rng.choice(["Ruby", "Moss"])), *rng.integers(5, 55, 4).tolist())
            for _ in range(rng.integers(0, 5))
        ]
        for number in range(12)
    }
    labels = write_toy_folder(tmp_path, photos) / "annotations.json"
    document = json.loads(labels.read_text())
    for entry in document["annotations"][:: 5 if seed % 2 else 999][1:]:
        entry["iscrowd"] = 1
    labels.write_text(json.dumps(document))
    found = [
        {
            "image_id": entry["image_id"],
            "category_id": entry["category_id"] if rng.random() < 0.8 else int(rng.integers(1, 4)),
            "bbox": np.abs(entry["bbox"] + rng.normal(0, 2.5, 4)).round(2).tolist(),
            "score": round(rng.random(), 1),
        }
        for entry in document["annotations"]
        for _ in range(rng.integers(0, 4))
    ]
    (tmp_path / "list.json").write_text(json.dumps(found))
    ours = logocli.evaluate(labels, tmp_path / "list.json").overall

    coco = COCO(labels)
    peer = COCOeval(coco, coco.loadRes(found), "bbox")
    peer.evaluate(), peer.accumulate(), peer.summarize()
    assert 0.05 < peer.stats[0] < 0.95
    assert (ours.map, ours.map50) == pytest.approx(peer.stats[:2], abs=1e-6)


def test_map_of_empty_results_equals_pycocotools(tmp_path, truth):
    coco, nothing = COCO(truth / "annotations.json"), COCO()
    nothing.dataset = {**coco.dataset, "annotations": []}
    nothing.createIndex()
    peer = COCOeval(coco, nothing, "bbox")
    peer.evaluate(), peer.accumulate(), peer.summarize()
    (tmp_path / "list.json").write_text("[]")
    for path in tmp_path / "list.json", write_results(tmp_path / "ours.json", {"a.png": []}):
        ours = logocli.evaluate(truth, path).overall
        assert (ours.map, ours.map50) == tuple(peer.stats[:2]) == (0, 0)


def test_known_measures_through_the_command(cli, tmp_path, truth):
    found = [("Ruby", 0, 0, 40, 30, 0.9), ("Ruby", 100, 0, 40, 40, 0.8)]
    write_results(tmp_path / "detections.json", {"b.png": [], "a.png": found})
    shown = cli("eval", "--gt", truth / "annotations.json", "--json", "scores.json").stdout
    scores = json.loads((tmp_path / "scores.json").read_text())
    expected = {
        "precision": 1 / 2,
        "recall": 1 / 3,
        "f1": 0.4,
        "abo": (0.75 + 1 + 0) / 3,
        "map50": (51 / 101 + 0) / 2,
        "paper_precision": 0.375,
        "paper_recall": (0.375 + 0) / 2,
        "paper_f": 0.25,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert scores["per_brand"]["Ruby"]["recall"] == 0.5
    assert scores["per_brand"]["Moss"]["abo"] == 1
    assert "0.583" in shown
    assert logocli.evaluate(truth, tmp_path / "detections.json", iou=0.8).overall.recall == 0


def test_candidates_count_towards_ap_alone(tmp_path, truth):
    weak = {"a.png": [("Moss", 100, 0, 40, 40, 0.01)]}
    path = write_results(tmp_path / "found.json", {"a.png": [], "b.png": []}, candidates=weak)
    moss = logocli.evaluate(truth, path).per_brand["Moss"]
    assert (moss.map, moss.recall) == pytest.approx((1, 0))


def test_unknown_and_unlisted_brands_are_scored_apart(tmp_path, truth):
    brands = ("ruby!", "Zebra", "unknown")
    found = [(brand, 0, 0, 40, 40, 0.9) for brand in brands]
    result = logocli.evaluate(truth, write_results(tmp_path / "f.json", {"b.png": found}, brands))
    assert result.overall.precision == 1
    assert (result.unknown, result.unknown_on_logos, result.other_brands) == (1, 1, {"Zebra": 1})
    assert (result.without_results, result.overall.recall) == (1, pytest.approx(1 / 3))


def test_a_near_match_is_an_error_until_an_alias_settles_it(cli, tmp_path, truth):
    found = {"b.png": [("Rubby", 0, 0, 40, 40, 0.9)]}
    path = write_results(tmp_path / "detections.json", found, ("Rubby", "Moss"))
    assert '--alias "Ruby=Rubby"' in cli("eval", "--gt", truth, status=1).stderr
    for aliases, recall in (
        ({"ruby": "rubby"}, 0.5),
        ({"Rubby": "Ruby"}, 0.5),
        ({"Ruby": "Ruby"}, 0),
    ):
        assert logocli.evaluate(truth, path, aliases=aliases).per_brand["Ruby"].recall == recall


def test_proposals_are_scored_by_overlap(cli, tmp_path, truth):
    cli("propose", truth, "--proposer", "blobs")
    cli("eval", "--gt", truth, "--pred", "proposals.json", "--json", "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (scores["abo"], scores["coverage"], scores["detections"]) == (1, 1, 5)
    assert list(scores["per_brand"]) == ["Moss", "Ruby"]


def test_placements_ignore_the_extent_of_a_box_but_not_its_brand(cli, truth, tmp_path):
    found = {
        # Two parts of one logo, a speck in it, and Moss's place under another name.
        "a.png": [
            ("Ruby", 0, 0, 40, 10, 0.9),
            ("Ruby", 20, 0, 40, 40, 0.8),
            ("Ruby", 0, 20, 10, 10, 0.7),
            ("Ruby", 100, 0, 40, 40, 0.6),
        ],
        "b.png": [("unknown", 0, 0, 40, 40, 0.9), ("Ruby", 21, 0, 40, 40, 0.9)],
    }
    write_results(tmp_path / "detections.json", found)
    shown = cli("eval", "--gt", truth, "--json", "scores.json").stdout
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (scores["placement_precision"], scores["placement_recall"]) == (1 / 5, 1 / 3)
    assert scores["per_brand"]["Ruby"]["placement_recall"] == 1 / 2
    assert scores["recall"] == 0 and "0.200" in shown


def test_placements_pair_one_to_one(tmp_path):
    boards = [("Ruby", 20 * number, 0, 20, 20) for number in range(8)]
    truth = write_toy_folder(tmp_path / "truth", {"a.png": boards})

    def placements(*found):
        path = write_results(tmp_path / "found.json", {"a.png": list(found)})
        scores = logocli.evaluate(truth, path).overall
        return scores.placement_precision, scores.placement_recall

    assert placements(("Ruby", 0, 0, 160, 20, 0.9)) == (1, 1 / 8)
    # The surer box could take either board, and leaves the first to the other.
    assert placements(("Ruby", 0, 0, 40, 20, 0.9), ("Ruby", 0, 0, 20, 20, 0.8)) == (1, 2 / 8)


def test_screening_by_photo_and_only_the_photos_that_were_searched(cli, truth, tmp_path):
    found = [
        ("Ruby", 90, 80, 9, 9, 0.9),
        ("Ruby", 50, 80, 9, 9, 0.9),
        ("Navy Blue", 0, 0, 9, 9, 0.9),
    ]
    write_results(tmp_path / "detections.json", {"a.png": found})
    for flags, photos, recall in ([], 2, 1 / 3), (["--searched-only"], 1, 1 / 2):
        shown = cli("eval", "--gt", truth, "--json", f"{photos}.json", *flags).stdout
        scores = json.loads((tmp_path / f"{photos}.json").read_text())
        assert (scores["photo_precision"], scores["photo_recall"]) == (1 / 2, recall)
        assert (scores["photos"], scores["recall"]) == (photos, 0)
        assert "Detections" in shown and "Found" not in shown


def test_accents_tell_no_brands_apart_and_a_short_form_is_suggested(cli, truth, tmp_path):
    labels = truth / "annotations.json"
    labels.write_text(labels.read_text().replace("Ruby", "VinhHao").replace("Moss", "Coca"))
    found = {"b.png": [("Vĩnh Hảo", 0, 0, 40, 40, 0.9)]}
    path = write_results(tmp_path / "detections.json", found, ("Vĩnh Hảo", "Coca-Cola"))
    assert logocli.evaluate(truth, path).per_brand["VinhHao"].recall == 0.5
    assert '--alias "Coca=Coca-Cola"' in cli("eval", "--gt", truth).stdout
    write_results(path, {"b.png": []}, ("Coca-Cola",))
    assert '--alias "Coca=Coca-Cola"' in cli("eval", "--gt", truth, status=1).stderr
    assert logocli.brand_key("Đại Việt") == "daiviet"
    assert logocli.brand_key("パナ") != logocli.brand_key("ハナ")
